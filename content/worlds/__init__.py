"""World files as plain data: reading, checking, writing and migrating. It knows no classes."""
