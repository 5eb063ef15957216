// Shows newer results as soon as they are ready, unless that would pull the page from under a reader.

const READING_FROM = 240; // px scrolled

const watch = setInterval(() => {
  if (document.querySelector("[data-newer]") && scrollY < READING_FROM) {
    clearInterval(watch);
    location.reload();
  }
}, 250);
