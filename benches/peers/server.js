// What the two peers share: Express, and the settings that the benchmark gives every contestant.
const express = require("express");

const {
  RECEIVER_DATABASE_URL = "",
  RECEIVER_LISTEN = "",
  RELAY_WEBHOOK_SECRET: SECRET = "",
  PEER_POOL,
} = process.env;
const POOL = { connectionString: RECEIVER_DATABASE_URL, max: Number(PEER_POOL) };

/**
 * @param {(body: Buffer, signature: string) => Promise<void>} store
 * @returns {void}
 */
function serve(store) {
  const app = express();
  app.post("/relay/webhooks", express.raw({ type: () => true }), async (request, response) => {
    await store(request.body, request.header("relay-signature") ?? "");
    response.status(204).end();
  });
  const [host, port] = RECEIVER_LISTEN.split(":");
  app.listen(Number(port), host);
}

module.exports = { POOL, SECRET, serve };
