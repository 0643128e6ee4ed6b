// Requests to the server. A failure is an Error with the server's message and its status.

import { query } from "./addresses.js";
import { t } from "./language.js";

async function request(path, { method = "GET", json, body, headers = {}, signal } = {}) {
  if (json !== undefined) [body, headers] = [JSON.stringify(json), { ...headers, "Content-Type": "application/json" }];
  const response = await fetch(path, { method, body, headers, signal }).catch((error) => {
    throw error.name === "AbortError" ? error : new Error(t.unreachable);
  });
  if (response.ok) return response;
  if (response.status === 401 && path !== "/ui/session") dispatchEvent(new Event("signed-out"));
  const failure = await response.json().catch(() => null);
  const message = failure?.error?.message ?? `${response.status} ${response.statusText}`;
  throw Object.assign(new Error(message), { status: response.status });
}

export async function call(path, options) {
  const response = await request(path, options);
  return response.status === 204 ? null : response.json();
}

export const get = (path, values, signal) => call(path + query(values), { signal });
export const post = (path, json) => call(path, { method: "POST", json });

// Hands each event to the listener of its name, and returns the result. EventSource can only GET.
export async function stream(path, options, listeners) {
  const response = await request(path, { ...options, method: "POST", headers: { Accept: "text/event-stream" } });
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  for (let unread = ""; ; ) {
    const { value, done } = await reader.read().catch((error) => {
      if (error.name === "AbortError") throw error;
      return { done: true };
    });
    if (done) throw new Error(t.brokeOff);
    const events = (unread + value).split("\n\n");
    unread = events.pop();
    for (const [, name, text] of events.map((event) => event.match(/^event: (\w+)\ndata: (.*)$/)).filter(Boolean)) {
      const data = JSON.parse(text);
      if (name === "done") return data;
      if (name === "error") throw new Error(data.error.message);
      listeners[name]?.(data);
    }
  }
}

export const threadPath = (name) => `/api/threads/${encodeURIComponent(name)}`;
