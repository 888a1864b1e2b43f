"""The `---@api` comments of services/script, as a reference and as types for an editor."""
