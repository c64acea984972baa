// The design in Relay's guide: verify, insert if absent, answer. It keeps no payments.
const { createHmac, timingSafeEqual } = require("node:crypto");
const { Pool } = require("pg");
const { POOL, SECRET, serve } = require("./server");

/**
 * @param {Buffer} body
 * @param {string} header
 * @returns {boolean}
 */
function isSigned(body, header) {
  const [, timestamp, digest] = /^t=(\d+),v1=([0-9a-f]{64})$/.exec(header) ?? [];
  if (!digest || Math.abs(Date.now() / 1000 - Number(timestamp)) > 300) return false;
  const expected = createHmac("sha256", SECRET).update(`${timestamp}.`).update(body).digest();
  return timingSafeEqual(expected, Buffer.from(digest, "hex"));
}

/** @returns {Promise<void>} */
async function main() {
  const pool = new Pool(POOL);
  await pool.query("CREATE TABLE public.events (id text PRIMARY KEY, body bytea NOT NULL)");
  serve(async (body, header) => {
    if (!isSigned(body, header)) throw new Error("not verified");
    await pool.query({
      name: "insert",
      text: "INSERT INTO public.events VALUES ($1, $2) ON CONFLICT DO NOTHING",
      values: [JSON.parse(body.toString()).id, body],
    });
  });
}

main();
