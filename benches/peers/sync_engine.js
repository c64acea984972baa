// Supabase's sync engine, which keeps the newest state of each Stripe payment. Set up so, it never calls Stripe.
const { StripeSync, runMigrations } = require("@supabase/stripe-sync-engine");
const { POOL, SECRET, serve } = require("./server");

/** @returns {Promise<void>} */
async function main() {
  await runMigrations({ databaseUrl: POOL.connectionString, schema: "stripe" });
  const engine = new StripeSync({
    schema: "stripe",
    poolConfig: POOL,
    stripeSecretKey: "unused",
    stripeWebhookSecret: SECRET,
    backfillRelatedEntities: false,
  });
  serve((body, header) => engine.processWebhook(body, header));
}

main();
