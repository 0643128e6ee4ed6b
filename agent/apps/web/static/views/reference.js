// The API's reference, drawn from its OpenAPI description.

import { address } from "../addresses.js";
import { get } from "../api.js";
import { groupBy, h } from "../dom.js";
import { t } from "../language.js";
import { load, setTitle, withCode } from "../states.js";

export function referenceView() {
  const content = h("div.reference");
  const loaded = load(content, async () => {
    const { paths, components } = await get("/openapi.json");
    const routes = Object.entries(paths).flatMap(([path, methods]) =>
      Object.entries(methods).map(([method, operation]) => ({ path, method, ...operation })),
    );
    const groups = [...groupBy(routes, ({ tags }) => tags[0])].map(([tag, own]) => [h("h2", {}, tag), own.map(route)]);
    return [groups, h("h2", {}, t.apiTypes), Object.entries(components.schemas).map(type)];
  });

  async function update({ rest: name }) {
    await loaded;
    const wanted = [...content.querySelectorAll("[data-type]")].find(({ dataset }) => dataset.type === name);
    wanted?.setAttribute("open", "");
    wanted?.firstChild.focus();
  }

  setTitle("API");
  const lead = h("p.lead", {}, withCode(t.apiNote), " ", h("a", { href: "/openapi.json" }, "openapi.json"));
  return { element: h("div.scroller", {}, h("div.column.wide", {}, h("h1", {}, "API"), lead, content)), keeps: () => true, update };
}

function route({ method, path, description = "", parameters = [], requestBody, responses }) {
  const shapes = (content = {}) =>
    Object.entries(content).map(([kind, { schema }]) => [" ", kind === "application/json" ? named(schema) : h("code", {}, kind)]);
  const success = responses[200] ?? responses[204];
  return h(
    "details.card",
    {},
    h("summary", {}, h("span.tag", {}, method.toUpperCase()), h("code", {}, path), h("span.quiet", {}, withCode(description))),
    fields(parameters.map(({ name, schema, required }) => [name, schema, required])),
    requestBody && h("p", {}, h("b", {}, t.apiBody), shapes(requestBody.content)),
    h("p", {}, h("b", {}, t.apiReturns), success.content ? shapes(success.content) : " 204"),
    success.content?.["text/event-stream"] && h("p.quiet", {}, withCode(success.description)),
  );
}

function type([name, { description = "", properties = {}, required = [] }]) {
  const summary = h("summary", {}, h("code", {}, name), h("span.quiet", {}, withCode(description)));
  const rows = Object.entries(properties).map(([field, schema]) => [field, schema, required.includes(field)]);
  return h("details.card", { "data-type": name }, summary, fields(rows));
}

function fields(rows) {
  const row = ([name, schema, isRequired]) => {
    const note = isRequired ? t.required : schema.default != null && `= ${JSON.stringify(schema.default)}`;
    const cells = [h("td", {}, named(schema), " ", h("span.quiet", {}, note)), h("td", {}, withCode(schema.description ?? ""))];
    return h("tr", {}, h("th", { scope: "row" }, h("code", {}, name)), cells);
  };
  return rows.length > 0 && h("div.scrolls", {}, h("table", {}, rows.map(row)));
}

function named(schema) {
  const name = schema.$ref?.split("/").at(-1);
  if (name) return h("a", { href: address("api", name) }, name);
  if (schema.anyOf) return schema.anyOf.map((each, at) => [at > 0 && " | ", named(each)]);
  if (schema.enum) return schema.enum.map((value) => JSON.stringify(value)).join(" | ");
  return schema.type === "array" ? [named(schema.items), "[]"] : (schema.format ?? schema.type ?? "any");
}
