// Generated from schema.json by clients/generate. Do not edit.
export {};
