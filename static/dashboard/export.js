// An export can take minutes before its first byte. Fetching it lets the page say so, and say why one failed.

async function save(link) {
  const response = await fetch(link.href);
  if (response.redirected) return location.reload();
  if (!response.ok) {
    const page = new DOMParser().parseFromString(await response.text(), "text/html");
    throw new Error(page.querySelector("[role=alert]")?.textContent ?? `The server answered ${response.status}.`);
  }
  const file = document.createElement("a");
  file.href = URL.createObjectURL(await response.blob());
  file.download = response.headers.get("Content-Disposition").split('"')[1];
  file.click();
  setTimeout(() => URL.revokeObjectURL(file.href), 60_000);
}

for (const link of document.querySelectorAll("[data-export]")) {
  const status = link.nextElementSibling;
  link.addEventListener("click", async (event) => {
    event.preventDefault();
    if (link.ariaDisabled) return;
    link.ariaDisabled = "true";
    status.textContent = "Preparing… Keep this page open.";
    status.textContent = await save(link).then(() => "Done.", (error) => `Nothing was saved. ${error.message}`);
    link.ariaDisabled = null;
  });
}
