"use strict";
// The page is complete without this. It corrects the address in the SQL, brings in the changed rows,
// and adds the copy button.
const onWeb = location.protocol === "http:" || location.protocol === "https:";
if (onWeb || (location.protocol === "file:" && !location.host)) {
  const url = new URL(document.body.dataset.root, location.protocol + "//" + location.host + location.pathname);
  // A Windows drive letter follows a slash.
  const root = onWeb ? url.href : decodeURIComponent(url.pathname).replace(/^\/(?=.:)/, "");
  const inSql = root.replaceAll("'", "''");
  for (const code of document.querySelectorAll("[data-template]")) {
    const text = code.closest("pre.python, pre.r") ? JSON.stringify(inSql).slice(1, -1) : inSql;
    code.textContent = code.dataset.template.split("{root}").join(text);
  }
  document.getElementById("address-note")?.remove();
}

if (onWeb) {
  // On a static host the values are in a page of their own, which goes when a version expires.
  const link = document.querySelector("a[data-embed]");
  if (link) {
    fetch(link.href, { cache: "no-cache" }).then(async (answer) => {
      const page = new DOMParser().parseFromString(await answer.text(), "text/html");
      const cells = page.getElementById("cells");
      if (cells) {
        link.parentNode.replaceWith(cells);
      } else if ([403, 404, 410].includes(answer.status)) {
        link.replaceWith("The changed rows are gone, since one of the versions has expired.");
      }
    });
  }
}

const button = document.getElementById("copy");
if (button) {
  button.hidden = false;
  button.addEventListener("click", async () => {
    const code = document.querySelector("pre." + document.querySelector(".attach :checked").id);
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
