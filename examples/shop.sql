-- The shop of both examples: sqlite3 shop.db < examples/shop.sql
CREATE TABLE orders (reference TEXT PRIMARY KEY, token TEXT NOT NULL, price TEXT NOT NULL);
-- Payments that have signalled funding.funded.
CREATE TABLE paid (payment TEXT PRIMARY KEY);
-- A row here is the order to ship.
CREATE TABLE shipments (reference TEXT PRIMARY KEY, payment TEXT NOT NULL);
-- How far the feed has been read.
CREATE TABLE feed (cursor TEXT NOT NULL);
