-- The IANA name of the zone whose days the ledger counts in. NULL means UTC.
ALTER TABLE ledger ADD COLUMN zone TEXT;

-- The payments that have paid an order, as a JSON list of ids. They can never pay another order.
ALTER TABLE placed_orders ADD COLUMN paid_by TEXT NOT NULL DEFAULT '[]';
UPDATE placed_orders SET paid_by = payments WHERE has_signalled = 1;
