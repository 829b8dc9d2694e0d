package rig

// generatorKeywords are what schema generators and MCP servers add to a tool's schema. Gemini refuses them in its own
// form of schema, so a runtime must take them out or use the field for JSON Schema.
const generatorKeywords = `,"additionalProperties":false,"$schema":"https://json-schema.org/draft/2020-12/schema"`
