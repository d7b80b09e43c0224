"use strict";
// The page is complete without this. It corrects the address in the SQL, and adds the copy button.
if (location.protocol === "http:" || location.protocol === "https:") {
  const root = new URL(document.body.dataset.root, location.origin + location.pathname).href;
  for (const code of document.querySelectorAll("code[data-template]")) {
    if (code.dataset.template) {
      code.textContent = code.dataset.template.split("{root}").join(root.replaceAll("'", "''"));
      document.getElementById("store-note")?.remove();
    }
  }
}

const button = document.getElementById("copy");
if (button) {
  button.hidden = false;
  button.addEventListener("click", async () => {
    const code = document.getElementById("attach");
    let copied = true;
    try {
      await navigator.clipboard.writeText(code.textContent);
    } catch {
      // Over plain http, only localhost has that clipboard.
      getSelection().selectAllChildren(code);
      copied = document.execCommand("copy");
    }
    button.textContent = copied ? "Copied" : "Selected";
    setTimeout(() => (button.textContent = "Copy"), 2000);
  });
}
