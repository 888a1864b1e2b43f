"""The target that is a browser's tab. See docs/browser.md."""
