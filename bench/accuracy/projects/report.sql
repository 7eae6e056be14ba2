-- Joins, groups and sorts two tables.
CREATE TABLE sale(id INTEGER PRIMARY KEY, product INTEGER, cents INTEGER);
CREATE TABLE product(id INTEGER PRIMARY KEY, name TEXT);
WITH RECURSIVE draw(id, state) AS (
    SELECT 1, 1 UNION ALL SELECT id + 1, state * 48271 % 2147483647 FROM draw WHERE id < 18000
)
INSERT INTO sale SELECT id, state % 2003, state % 10000 FROM draw;
INSERT INTO product SELECT DISTINCT product, 'product ' || product FROM sale;
SELECT name, count(*), sum(cents) AS total
FROM sale JOIN product ON product.id = sale.product
GROUP BY name ORDER BY total DESC, name LIMIT 20;
SELECT count(DISTINCT cents)
FROM sale JOIN product ON product.id = sale.product WHERE name LIKE '%7%';
