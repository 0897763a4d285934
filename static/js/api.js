const TIMEOUT_MS = 15000;

/** `status` is 0 if no reply came. */
export class ApiError extends Error {
  constructor(status, reply) {
    super(firstText(reply) ?? (status ? `Something went wrong on the server (error ${status}).` : "The server cannot be reached."));
    Object.assign(this, { status, reply });
  }
}

function firstText(reply) {
  return reply && typeof reply === "object" ? Object.values(reply).map(firstText).find(Boolean) : reply;
}

// Read each time, since logging in again in another tab changes it.
const csrfToken = () => document.cookie.match(/(?:^|; )srsweb_csrf=([^;]*)/)?.[1] ?? "";

/** A `patient` request waits for as long as the server takes. */
export async function api(method, path, body, { patient = body instanceof FormData } = {}) {
  const isUpload = body instanceof FormData;
  let response, text;
  try {
    response = await fetch(`/api/v1/${path}`, {
      method,
      body: isUpload ? body : JSON.stringify(body),
      headers: { "X-CSRFToken": csrfToken(), "X-Srsweb-User": document.body.dataset.user ?? "", ...(isUpload ? {} : { "Content-Type": "application/json" }) },
      signal: patient ? null : AbortSignal.timeout(TIMEOUT_MS),
    });
    text = await response.text();
  } catch {
    throw new ApiError(0);
  }
  if (response.status === 204) return null;
  // A hotspot's login page also answers 200, and a proxy answers for a stopped server, so only JSON counts as a reply of ours.
  const isUnreachable = response.ok || response.status === 404 || response.status >= 502;
  if (!response.headers.get("Content-Type")?.includes("json")) throw new ApiError(isUnreachable ? 0 : response.status);
  if (response.status === 401) throw new ApiError(401, { detail: "You have been logged out." });
  if (!response.ok) throw new ApiError(response.status, JSON.parse(text));
  return JSON.parse(text);
}
