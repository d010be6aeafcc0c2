-- The one forge whose ids and names the other tables hold. Earlier releases knew only GitHub,
-- and did not record its address.
CREATE TABLE host (
    forge      TEXT NOT NULL,
    address    TEXT NOT NULL,
    account    TEXT NOT NULL,
    credential TEXT NOT NULL
);
INSERT INTO host VALUES ('github', '', '', '');

-- Names change hands and ids do not. A row outlasts its repository, as the history does.
CREATE TABLE repository_ids (
    repository TEXT PRIMARY KEY,
    id         BIGINT NOT NULL UNIQUE
);

-- How far the pushes to a default branch have been read, where they are read from the forge.
CREATE TABLE read_tips (
    repository TEXT PRIMARY KEY REFERENCES repositories (name) ON DELETE CASCADE,
    tip        TEXT NOT NULL
);
