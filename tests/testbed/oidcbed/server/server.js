// Runs oidc-provider with one client. Its own pages load a web font, so these plain ones replace them.

import { generateKeyPairSync } from "node:crypto";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";

import Provider from "oidc-provider";

/** @type {{issuer: string, port: number, gateways: string[], clientSecret: string, tokenSeconds: number, accountsFile: string}} */
const settings = JSON.parse(process.argv[2]);

/** @type {(body: string) => string} */
const page = (body) => `<!doctype html><html lang="en"><title>Test provider</title>${body}</html>`;

const provider = new Provider(settings.issuer, {
  clients: [{
    client_id: "dlq",
    ...(settings.clientSecret ? { client_secret: settings.clientSecret } : { token_endpoint_auth_method: "none" }),
    grant_types: ["authorization_code", "refresh_token"],
    redirect_uris: settings.gateways.map((url) => `${url}/auth/callback`),
    post_logout_redirect_uris: settings.gateways.map((url) => `${url}/`),
  }],
  jwks: { keys: [generateKeyPairSync("rsa", { modulusLength: 2048 }).privateKey.export({ format: "jwk" })] },
  cookies: { keys: ["only-for-tests"] },
  claims: { email: ["email"], profile: ["groups"] },
  pkce: { required: () => true },
  rotateRefreshToken: true,
  ttl: { AccessToken: 600, IdToken: 600, RefreshToken: 3600, Grant: 3600, Session: 3600, Interaction: 600 },
  features: {
    devInteractions: { enabled: false },
    revocation: { enabled: true },
    rpInitiatedLogout: {
      logoutSource(ctx, form) {
        ctx.body = page(`${form}<button form="op.logoutForm" name="logout" value="yes">End session</button>`);
      },
    },
  },
  renderError(ctx, out) {
    ctx.type = "text";
    ctx.body = JSON.stringify(out);
  },
  findAccount(_ctx, id) {
    const groups = JSON.parse(readFileSync(settings.accountsFile, "utf8"))[id];
    return groups && { accountId: id, claims: () => ({ sub: id, email: `${id}@example.com`, groups }) };
  },
});

provider.on("grant.success", (ctx) => {
  // The token really lasts longer, so that a slow machine can still use it for UserInfo.
  ctx.body.expires_in = settings.tokenSeconds;
  console.log("granted", ctx.oidc.params.grant_type);
  for (const name of ["access_token", "refresh_token", "id_token"]) {
    if (ctx.body[name]) console.log("token", ctx.body[name]);
  }
});
provider.on("grant.revoked", () => console.log("revoked grant"));

/** @type {import("node:http").RequestListener} */
async function interact(request, response) {
  const { prompt, session, params } = await provider.interactionDetails(request, response);
  if (prompt.name === "consent") {
    const grant = new provider.Grant({ accountId: session.accountId, clientId: params.client_id });
    grant.addOIDCScope(params.scope);
    await provider.interactionFinished(request, response, { consent: { grantId: await grant.save() } });
  } else if (request.method === "POST") {
    const accountId = new URLSearchParams(await text(request)).get("account");
    await provider.interactionFinished(request, response, accountId ? { login: { accountId } } : { error: "access_denied" });
  } else {
    response.setHeader("Content-Type", "text/html");
    response.end(page(`<form method="post"><label>Account <input name="account"></label><button>Continue</button></form>`));
  }
}

const serve = provider.callback();
createServer((request, response) => (request.url.startsWith("/interaction/") ? interact : serve)(request, response))
  .listen(settings.port, "127.0.0.1", () => console.log("listening now"));
