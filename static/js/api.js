const TIMEOUT_MS = 15000;

/** `status` is 0 if no reply came. */
export class ApiError extends Error {
  constructor(status, reply) {
    super(firstText(reply) ?? (status ? `The server failed (${status}).` : "The server cannot be reached."));
    this.status = status;
  }
}

function firstText(reply) {
  return reply && typeof reply === "object" ? firstText(Object.values(reply)[0]) : reply;
}

// Read each time, since logging in again in another tab changes it.
const csrfToken = () => document.cookie.match(/(?:^|; )srsweb_csrf=([^;]*)/)?.[1] ?? "";

export async function api(method, path, body) {
  const isUpload = body instanceof FormData;
  let response, text;
  try {
    response = await fetch(`/api/v1/${path}`, {
      method,
      body: isUpload ? body : JSON.stringify(body),
      headers: { "X-CSRFToken": csrfToken(), ...(isUpload ? {} : { "Content-Type": "application/json" }) },
      signal: isUpload ? null : AbortSignal.timeout(TIMEOUT_MS),
    });
    text = await response.text();
  } catch {
    throw new ApiError(0);
  }
  if (response.status === 204) return null;
  // A hotspot's login page also answers 200, so only JSON counts as a reply of ours.
  if (!response.headers.get("Content-Type")?.includes("json")) throw new ApiError(response.ok ? 0 : response.status);
  if (!response.ok) throw new ApiError(response.status, JSON.parse(text));
  return JSON.parse(text);
}
