-- The dashboard's records. What SQL cannot work out for the rows that exist, the store fills in
-- when it finds this mark.
INSERT INTO marks VALUES ('rows to complete', 0);

-- Each long list has one index that is in the list's order and holds all that its filters read, so
-- counting and paging never visit the table. PostgreSQL refuses an index row of more than 2,700
-- bytes, so the store clips the texts in them.

ALTER TABLE servers ADD COLUMN ordinal BIGINT NOT NULL DEFAULT 0;
ALTER TABLE servers ADD COLUMN sort_key BYTEA;
ALTER TABLE servers ADD COLUMN subject_id TEXT NOT NULL DEFAULT '';
ALTER TABLE servers ADD COLUMN identity TEXT NOT NULL DEFAULT '';
ALTER TABLE servers ADD COLUMN remote BOOLEAN NOT NULL DEFAULT FALSE;
ALTER TABLE servers ADD COLUMN checked BOOLEAN NOT NULL DEFAULT FALSE;
ALTER TABLE servers ADD COLUMN why_unchecked TEXT NOT NULL DEFAULT '';
ALTER TABLE servers ADD COLUMN rank BIGINT NOT NULL DEFAULT 0;
ALTER TABLE servers ADD COLUMN finding_id TEXT NOT NULL DEFAULT '';
ALTER TABLE servers ADD COLUMN package_key TEXT NOT NULL DEFAULT '';
ALTER TABLE servers ADD COLUMN version_keys TEXT NOT NULL DEFAULT '';
ALTER TABLE servers ADD COLUMN floating BOOLEAN NOT NULL DEFAULT FALSE;
ALTER TABLE servers ADD COLUMN resolved TEXT NOT NULL DEFAULT '';
ALTER TABLE servers ADD COLUMN digests TEXT NOT NULL DEFAULT '';
ALTER TABLE servers ADD COLUMN first_at BIGINT NOT NULL DEFAULT 0;
ALTER TABLE servers ADD COLUMN search TEXT NOT NULL DEFAULT '';
DROP INDEX servers_by_repository;
CREATE INDEX servers_by_repository ON servers (repository, ordinal);
CREATE INDEX servers_by_subject ON servers (subject_id, sort_key, repository, ordinal, subject_kind, live, pinned, checked, first_at);
CREATE INDEX servers_by_package ON servers (package_key);
-- The smallest that can count. No filter reads its first column, so no plan takes it for a page.
CREATE INDEX servers_counted ON servers (ordinal, subject_kind, live, pinned, checked, rank, floating, registry, first_at);
CREATE INDEX servers_listed ON servers (sort_key, repository, ordinal, subject_kind, live, pinned, checked, rank, floating, registry, first_at,
    package_key, version_keys, search);

ALTER TABLE repositories ADD COLUMN subjects BIGINT NOT NULL DEFAULT 0;
ALTER TABLE repositories ADD COLUMN unpinned BIGINT NOT NULL DEFAULT 0;
ALTER TABLE repositories ADD COLUMN unchecked BIGINT NOT NULL DEFAULT 0;
ALTER TABLE repositories ADD COLUMN rank BIGINT NOT NULL DEFAULT 0;
ALTER TABLE repositories ADD COLUMN fully_checked BOOLEAN NOT NULL DEFAULT FALSE;
ALTER TABLE repositories ADD COLUMN gaps TEXT NOT NULL DEFAULT '[]';
-- Its last review was by a release that kept less, so it is judged again at once.
ALTER TABLE repositories ADD COLUMN outdated BOOLEAN NOT NULL DEFAULT FALSE;
CREATE INDEX repositories_listed ON repositories (rank, name, verdict, fully_checked, unpinned, unchecked, due_at, outdated);
CREATE INDEX repositories_outdated ON repositories (outdated) WHERE outdated = TRUE;

-- The number is a pull request's, or 0 for the default branch.
CREATE TABLE findings (
    repository   TEXT NOT NULL,
    number       BIGINT NOT NULL,
    finding      TEXT NOT NULL,
    settled      BOOLEAN NOT NULL,
    state        TEXT NOT NULL,
    rank         BIGINT NOT NULL,
    blocking     BOOLEAN NOT NULL,
    rule         TEXT NOT NULL,
    category     TEXT NOT NULL,
    subject_kind TEXT NOT NULL,
    subject_id   TEXT NOT NULL,
    first_at     BIGINT NOT NULL,
    last_at      BIGINT NOT NULL,
    search       TEXT NOT NULL,
    note         TEXT NOT NULL,
    subject      TEXT NOT NULL,
    message      TEXT NOT NULL,
    text_before  TEXT NOT NULL,
    text_after   TEXT NOT NULL,
    detail       TEXT NOT NULL,
    PRIMARY KEY (repository, number, finding)
);
CREATE INDEX findings_by_subject ON findings (subject_id, number, settled, rank DESC, first_at DESC, repository, finding, state, category);
CREATE INDEX findings_by_age ON findings (last_at) WHERE settled;
CREATE INDEX findings_listed ON findings (settled, rank DESC, first_at DESC, repository, number, finding, state, blocking, rule, category,
    subject_kind, subject_id, search) WHERE number = 0;
CREATE INDEX findings_in_pulls ON findings (settled, rank DESC, first_at DESC, repository, number, finding, state, blocking, rule, category,
    subject_kind, search) WHERE number > 0;
INSERT INTO findings SELECT repository, 0, finding, NOT standing, CASE WHEN standing THEN 'standing' ELSE 'gone' END,
    CASE severity WHEN 'critical' THEN 5 WHEN 'high' THEN 4 ELSE 3 END, severity <> 'medium', '', 'drift', 'server', '',
    first_at, last_at, '', '', server, message, text_before, text_after, '{}' FROM drift;
DROP TABLE drift;

-- The repositories that an alert is about. The finding is empty for one that uses the subject and
-- has not shown the fault so far.
CREATE TABLE alert_places (
    alert      TEXT NOT NULL REFERENCES alerts (id) ON DELETE CASCADE,
    repository TEXT NOT NULL,
    finding    TEXT NOT NULL,
    subject    TEXT NOT NULL,
    message    TEXT NOT NULL,
    file       TEXT NOT NULL,
    line       BIGINT NOT NULL,
    PRIMARY KEY (alert, repository)
);
CREATE INDEX alert_places_by_repository ON alert_places (repository);
CREATE INDEX alerts_by_age ON alerts (raised_at);
CREATE INDEX approvals_by_age ON approvals (approved_at);
CREATE INDEX bursts_by_pull ON bursts (repository, number);

-- Most pull requests change nothing for agents, and are in no list.
CREATE INDEX pulls_listed ON pulls (judged_at DESC, repository, number, state, verdict, created_at, author, reason) WHERE reason <> '' OR verdict <> 'pass';

-- Who is signed in to the dashboard. The id is a keyed digest of the cookie.
CREATE TABLE sessions (
    id         TEXT PRIMARY KEY,
    expires_at BIGINT NOT NULL
);
