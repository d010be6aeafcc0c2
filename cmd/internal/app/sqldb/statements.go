package sqldb

import (
	"context"
	"database/sql"
	"database/sql/driver"

	"modernc.org/sqlite"
)

// maxStatements is several times as many as the App and River have.
const maxStatements = 300

// sqlitePool opens connections that keep their statements compiled, as pgx's do
// by themselves. Compiling would otherwise be most of what SQLite does here.
func sqlitePool(source string, connections int) (*sql.DB, error) {
	connector, err := sqlite.NewConnector(source)
	if err != nil {
		return nil, err
	}
	db := sql.OpenDB(cachingConnector{connector})
	db.SetMaxOpenConns(connections)
	db.SetMaxIdleConns(connections)
	return db, nil
}

type cachingConnector struct{ driver.Connector }

func (c cachingConnector) Connect(ctx context.Context) (driver.Conn, error) {
	conn, err := c.Connector.Connect(ctx)
	if err != nil {
		return nil, err
	}
	return &cachingConn{conn.(sqliteConn), map[string]sqliteStatement{}}, nil
}

type sqliteConn interface {
	driver.Conn
	driver.ConnBeginTx
	driver.ConnPrepareContext
	driver.ExecerContext
	driver.QueryerContext
	driver.SessionResetter
	driver.Validator
}

type sqliteStatement interface {
	driver.Stmt
	driver.StmtExecContext
	driver.StmtQueryContext
}

// A cachingConn must not be given a query again while that query's rows are open.
type cachingConn struct {
	sqliteConn
	statements map[string]sqliteStatement
}

// compiled returns the cached statement, or nil. Statements without arguments
// are never cached, because a pragma takes effect only when it is compiled.
func (c *cachingConn) compiled(ctx context.Context, query string, args []driver.NamedValue) sqliteStatement {
	if c.statements[query] == nil && len(args) > 0 && len(c.statements) < maxStatements {
		// Running a statement that does not compile reports the error.
		if statement, err := c.PrepareContext(ctx, query); err == nil {
			c.statements[query] = statement.(sqliteStatement)
		}
	}
	return c.statements[query]
}

func (c *cachingConn) ExecContext(ctx context.Context, query string, args []driver.NamedValue) (driver.Result, error) {
	if statement := c.compiled(ctx, query, args); statement != nil {
		return statement.ExecContext(ctx, args)
	}
	return c.sqliteConn.ExecContext(ctx, query, args)
}

func (c *cachingConn) QueryContext(ctx context.Context, query string, args []driver.NamedValue) (driver.Rows, error) {
	if statement := c.compiled(ctx, query, args); statement != nil {
		return statement.QueryContext(ctx, args)
	}
	return c.sqliteConn.QueryContext(ctx, query, args)
}

func (c *cachingConn) Close() error {
	for _, statement := range c.statements {
		statement.Close()
	}
	return c.sqliteConn.Close()
}
