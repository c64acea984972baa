// A reader of the feed, with the types that are generated from /openapi.json. `replay --serve` gives it a ledger.
import assert from "node:assert";

import type { components, paths } from "./generated/api.js";

type Feed = paths["/v1/changes"]["get"]["responses"][200]["content"]["application/json"];
type Kind = paths["/v1/{kind}"]["get"]["parameters"]["path"]["kind"];
type Payments = paths["/v1/{kind}"]["get"]["responses"][200]["content"]["application/json"];

async function get<Reply>(path: string): Promise<Reply> {
  const headers = { authorization: `Bearer ${process.env.RECEIVER_APP_TOKEN}` };
  const response = await fetch(`${process.env.RECEIVER_ADMIN_URL}${path}`, { headers });
  assert.equal(response.status, 200);
  return (await response.json()) as Reply;
}

const paid: components["schemas"]["Order"][] = [];
const amounts: unknown[] = [];
for (const change of (await get<Feed>("/v1/changes?only=*")).items) {
  if (change.type !== "order.updated") {
    amounts.push(change.resource.data?.confirmedAmount);
  } else if (change.transitions.includes("order.paid")) {
    paid.push(change.order);
  }
}
assert.deepEqual(paid.map((order) => order.state), ["paid"]);
assert.equal(typeof amounts[0], "string");

const kind: Kind = "payments";
assert.equal((await get<Payments>(`/v1/${kind}`)).items.length, 2);
// @ts-expect-error Only the three collections are kinds.
export const misspelt: Kind = "payment";
// @ts-expect-error A field of `data` may hold anything, so it cannot be taken for text unchecked.
export const unchecked: string | undefined = (await get<Payments>("/v1/payments")).items[0]?.data?.txId;
