// Turns the server's OpenAPI schema, on standard input, into src/schema.ts, on standard output.
// The types are openapi-typescript's, of a schema with names in camel case and times as `Date`s.

import { text } from "node:stream/consumers";
import openapiTS, { astToString } from "openapi-typescript";
import { format, resolveConfig } from "prettier";
import ts from "typescript";

const api = JSON.parse(await text(process.stdin));
const camel = (name) => name.replace(/_([a-z])/g, (_, letter) => letter.toUpperCase());
const nameOf = (schema) => schema.$ref.split("/").at(-1);
const resolved = (schema) => (schema.$ref ? api.components.schemas[nameOf(schema)] : schema);
const present = (schema) => schema.anyOf?.find((each) => each.type !== "null") ?? schema;
const entries = (object) => Object.entries(object ?? {});
const json = (part) => part?.content?.["application/json"]?.schema;

const schemas = {};
const shapes = {};

/** Takes in the components that `schema` uses. */
function collect(schema) {
  for (const [, name] of JSON.stringify(schema).matchAll(/"#\/components\/schemas\/([^"]+)"/g)) {
    if (name in schemas) continue;
    const found = (schemas[name] = { ...api.components.schemas[name] });
    const fields = entries(found.properties);
    if (fields.length) {
      found.properties = Object.fromEntries(fields.map(([field, each]) => [camel(field), each]));
      found.required = Object.keys(found.properties); // The server sends a field with a default too.
      shapes[name] = Object.fromEntries(fields.map(([field, each]) => [camel(field), shapeOf(each)]));
    }
    collect(found);
  }
}

/** "Date", a component's name, or undefined for what is passed on as it comes, such as users' own JSON. */
function shapeOf(schema) {
  const inner = present(schema);
  if (inner.items) return shapeOf(inner.items);
  if (inner.format === "date-time") return "Date";
  return inner.$ref && resolved(inner).properties ? nameOf(inner) : undefined;
}

const routes = {};
const operations = {};

for (const [path, methods] of entries(api.paths)) {
  for (const [method, operation] of entries(methods)) {
    const input = { type: "object", properties: {}, required: [] };
    const route = { method: method.toUpperCase(), path };
    const add = (place, name, schema, required) => {
      if (camel(name) in input.properties) throw new Error(`${operation.operationId} takes ${name} twice.`);
      input.properties[camel(name)] = schema;
      if (required) input.required.push(camel(name));
      if (place !== "path") (route[place] ??= []).push(camel(name));
    };
    for (const each of operation.parameters ?? []) {
      if (each.in !== "header") add(each.in, each.name, each.schema, each.required);
    }
    const body = resolved(present(json(operation.requestBody) ?? {}));
    for (const [name, schema] of entries(body.properties)) {
      add("body", name, schema, body.required?.includes(name));
    }
    const output = json(entries(operation.responses).find(([status]) => status.startsWith("2"))[1]) ?? {};
    collect([input, output]);
    const id = camel(operation.operationId);
    routes[id] = { ...route, returns: shapeOf(output) };
    operations[id] = { type: "object", properties: { input, output }, required: ["input", "output"] };
  }
}
schemas.Operations = { type: "object", properties: operations, required: Object.keys(operations) };

// Titles only repeat the names.
const untitled = JSON.parse(JSON.stringify(schemas), (key, value) =>
  key === "title" && typeof value === "string" ? undefined : value,
);
const types = await openapiTS(
  { openapi: api.openapi, info: api.info, components: { schemas: untitled } },
  {
    defaultNonNullable: false,
    transform: (schema) =>
      schema.format === "date-time" ? ts.factory.createTypeReferenceNode("Date") : undefined,
  },
);
const source = `// Generated from the server's OpenAPI schema by \`make typescript\`. Don't edit it.

${astToString(types.filter((node) => node.name?.text === "components"))}
/** Where each operation's arguments go, and the shape of what it returns. */
export const routes = ${JSON.stringify(routes)} as const;

/** For each kind of result, the fields that hold a time or another result. */
export const shapes: Record<string, Record<string, string>> = ${JSON.stringify(shapes)};
`;
const style = await resolveConfig(new URL(import.meta.url));
process.stdout.write(await format(source, { ...style, parser: "typescript" }));
