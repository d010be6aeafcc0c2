-- The table of servers holds subjects of every kind.
ALTER TABLE servers ADD COLUMN subject_kind TEXT NOT NULL DEFAULT 'server';
ALTER TABLE servers ADD COLUMN registry TEXT NOT NULL DEFAULT '';
ALTER TABLE servers ADD COLUMN package TEXT NOT NULL DEFAULT '';
ALTER TABLE servers ADD COLUMN version TEXT NOT NULL DEFAULT '';

ALTER TABLE pulls ADD COLUMN autorun BOOLEAN NOT NULL DEFAULT FALSE;

-- The autoruns of this commit are not reported as pushed.
ALTER TABLE repositories ADD COLUMN first_head TEXT NOT NULL DEFAULT '';
UPDATE repositories SET first_head = head;

-- A push that changes one of these has its branch judged again.
CREATE TABLE watched_paths (
    repository TEXT NOT NULL REFERENCES repositories (name) ON DELETE CASCADE,
    path       TEXT NOT NULL
);
CREATE INDEX watched_paths_by_repository ON watched_paths (repository);
