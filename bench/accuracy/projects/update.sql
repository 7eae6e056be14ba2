-- Fills a table that has an index, then changes and deletes some of its rows.
CREATE TABLE account(id INTEGER PRIMARY KEY, name TEXT, cents INTEGER);
CREATE INDEX account_name ON account(name);
WITH RECURSIVE draw(id, state) AS (
    SELECT 1, 1 UNION ALL SELECT id + 1, state * 48271 % 2147483647 FROM draw WHERE id < 15000
)
INSERT INTO account SELECT id, 'name ' || (state % 100003), state % 10000 FROM draw;
UPDATE account SET name = upper(name), cents = cents + 100 WHERE cents < 3000;
DELETE FROM account WHERE cents % 5 = 0;
SELECT count(*), sum(cents), min(name), max(name) FROM account;
