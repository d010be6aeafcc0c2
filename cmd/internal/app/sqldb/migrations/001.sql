-- One text serves SQLite and PostgreSQL. Times are Unix milliseconds.
-- Repositories are named owner/name in lower case.

CREATE TABLE deliveries (
    guid        TEXT PRIMARY KEY,
    received_at BIGINT NOT NULL
);
CREATE INDEX deliveries_by_age ON deliveries (received_at);

-- What is still to be done: one row for each subject, however many deliveries asked for it.
CREATE TABLE tasks (
    name         TEXT PRIMARY KEY,
    installation BIGINT NOT NULL,
    lane         TEXT NOT NULL,
    subject      TEXT NOT NULL,
    ticket       TEXT NOT NULL,
    wanted       BIGINT NOT NULL DEFAULT 1,
    resting      BOOLEAN NOT NULL DEFAULT FALSE,
    holder       TEXT NOT NULL DEFAULT '',
    held_until   BIGINT NOT NULL DEFAULT 0
);
CREATE INDEX tasks_by_installation ON tasks (installation, lane);

CREATE TABLE marks (
    name TEXT PRIMARY KEY,
    at   BIGINT NOT NULL
);

CREATE TABLE pulls (
    repository   TEXT NOT NULL,
    number       BIGINT NOT NULL,
    installation BIGINT NOT NULL,
    private      BOOLEAN NOT NULL,
    author_id    BIGINT NOT NULL,
    author       TEXT NOT NULL,
    state        TEXT NOT NULL,
    head         TEXT NOT NULL,
    verdict      TEXT NOT NULL,
    reason       TEXT NOT NULL,
    live         BOOLEAN NOT NULL,
    adds         TEXT NOT NULL,
    burst        BIGINT NOT NULL,
    criticals    TEXT NOT NULL,
    created_at   BIGINT NOT NULL,
    judged_at    BIGINT NOT NULL,
    PRIMARY KEY (repository, number)
);
CREATE INDEX pulls_by_author ON pulls (author_id, created_at) WHERE adds <> '[]';
CREATE INDEX pulls_by_head ON pulls (head);
CREATE INDEX pulls_by_age ON pulls (judged_at);
CREATE INDEX pulls_under_policy ON pulls (installation) WHERE state = 'open' AND reason <> '';
CREATE INDEX pulls_blocked ON pulls (judged_at) WHERE verdict <> 'pass';

-- Endpoints that outsiders have proposed and no policy or pin had accepted.
CREATE TABLE arrivals (
    endpoint   TEXT NOT NULL,
    repository TEXT NOT NULL,
    number     BIGINT NOT NULL,
    author_id  BIGINT NOT NULL,
    author     TEXT NOT NULL,
    seen_at    BIGINT NOT NULL,
    PRIMARY KEY (endpoint, repository, number)
);

CREATE TABLE bursts (
    author_id  BIGINT NOT NULL,
    repository TEXT NOT NULL,
    number     BIGINT NOT NULL,
    author     TEXT NOT NULL,
    live       BOOLEAN NOT NULL,
    merged     BOOLEAN NOT NULL,
    created_at BIGINT NOT NULL,
    PRIMARY KEY (author_id, repository, number)
);

-- Presses of the approve button. Each is checked again at every review.
CREATE TABLE clicks (
    repository TEXT NOT NULL,
    number     BIGINT NOT NULL,
    digest     TEXT NOT NULL,
    account_id BIGINT NOT NULL,
    login      TEXT NOT NULL,
    bot        BOOLEAN NOT NULL,
    clicked_at BIGINT NOT NULL,
    PRIMARY KEY (repository, number, digest, account_id)
);

CREATE TABLE approvals (
    repository  TEXT NOT NULL,
    number      BIGINT NOT NULL,
    digest      TEXT NOT NULL,
    login       TEXT NOT NULL,
    via         TEXT NOT NULL,
    covers      TEXT NOT NULL,
    approved_at BIGINT NOT NULL,
    PRIMARY KEY (repository, number, digest, login)
);

CREATE TABLE repositories (
    name         TEXT PRIMARY KEY,
    installation BIGINT NOT NULL,
    head         TEXT NOT NULL DEFAULT '',
    verdict      TEXT NOT NULL DEFAULT '',
    reason       TEXT NOT NULL DEFAULT '',
    checked_at   BIGINT NOT NULL DEFAULT 0,
    due_at       BIGINT NOT NULL DEFAULT 0
);
CREATE INDEX repositories_by_installation ON repositories (installation);
CREATE INDEX repositories_by_due ON repositories (due_at);

CREATE TABLE servers (
    repository TEXT NOT NULL REFERENCES repositories (name) ON DELETE CASCADE,
    endpoint   TEXT NOT NULL,
    name       TEXT NOT NULL,
    kind       TEXT NOT NULL,
    file       TEXT NOT NULL,
    line       BIGINT NOT NULL,
    live       BOOLEAN NOT NULL,
    pinned     BOOLEAN NOT NULL,
    probed     BOOLEAN NOT NULL,
    severity   TEXT NOT NULL,
    finding    TEXT NOT NULL
);
CREATE INDEX servers_by_repository ON servers (repository);

CREATE TABLE drift (
    repository  TEXT NOT NULL,
    finding     TEXT NOT NULL,
    server      TEXT NOT NULL,
    severity    TEXT NOT NULL,
    message     TEXT NOT NULL,
    text_before TEXT NOT NULL,
    text_after  TEXT NOT NULL,
    standing    BOOLEAN NOT NULL,
    first_at    BIGINT NOT NULL,
    last_at     BIGINT NOT NULL,
    PRIMARY KEY (repository, finding)
);

CREATE TABLE alerts (
    id        TEXT PRIMARY KEY,
    topic     TEXT NOT NULL,
    kind      TEXT NOT NULL,
    severity  TEXT NOT NULL,
    subject   TEXT NOT NULL,
    summary   TEXT NOT NULL,
    details   TEXT NOT NULL,
    sent_to   TEXT NOT NULL DEFAULT '',
    raised_at BIGINT NOT NULL
);

-- The latest alert on each topic, which takes in repeats until the topic has gone quiet.
CREATE TABLE topics (
    topic   TEXT PRIMARY KEY,
    alert   TEXT NOT NULL,
    seen_at BIGINT NOT NULL
);
