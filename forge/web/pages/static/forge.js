// Optional enhancements: every page and form works without this file.
"use strict";
(() => {
  const root = document.documentElement;
  const all = (selector, within = document) => [...within.querySelectorAll(selector)];
  const one = (selector) => document.querySelector(selector);

  function withStorage(use) {
    try {
      use(localStorage);
    } catch {
      // Storage is disabled, so the theme applies to this page only.
    }
  }

  function theme() {
    one("[data-theme-switch]").addEventListener("click", () => {
      const isDark = root.dataset.theme ? root.dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
      root.dataset.theme = isDark ? "light" : "dark";
      withStorage((storage) => storage.setItem("forge-theme", root.dataset.theme));
    });
  }

  // A time that is shown as a date stays a date.
  function localTimes(within = document) {
    for (const time of all("time[datetime*=T]", within)) {
      const at = new Date(time.dateTime);
      if (isNaN(at)) continue;
      const local = new Date(at - at.getTimezoneOffset() * 60000).toISOString().replace("T", " ");
      time.textContent = local.slice(0, Math.min(time.textContent.length, 16));
      time.title = at.toLocaleString(root.lang, { dateStyle: "full", timeStyle: "long" });
    }
  }

  function keepAnchor() {
    for (const link of all("[data-translation]")) link.addEventListener("click", () => (link.hash = location.hash));
  }

  function keys() {
    document.addEventListener("keydown", (event) => {
      if (event.isComposing) return;
      if (event.key === "/" && !event.target.matches("input, textarea, select")) {
        event.preventDefault();
        one("[data-ask]").focus();
      } else if (event.key === "Enter" && (event.ctrlKey || event.metaKey) && event.target.matches("textarea")) {
        const form = event.target.form;
        if (form && !form.closest(".relay, [data-waiting]")) form.requestSubmit(form.querySelector(".primary[name=do]"));
      }
    });
  }

  // In the inbox, a key acts on the item that has the focus, or else on the first one.
  function inbox() {
    document.addEventListener("keydown", (event) => {
      const isPlain = !(event.ctrlKey || event.metaKey || event.altKey || event.repeat || event.isComposing);
      if (!isPlain || !/^[aer]$/.test(event.key) || event.target.matches("input, textarea, select")) return;
      const item = event.target.closest("[data-waiting]") ?? one("[data-waiting]");
      item?.querySelector(`[data-key="${event.key}"]`)?.click();
    });
  }

  // A chosen file is read here, into the box that takes pasted text.
  function files() {
    document.addEventListener("change", async ({ target }) => {
      if (!target.dataset.fills || !target.files.length) return;
      const bytes = new Uint8Array(await target.files[0].arrayBuffer());
      const encoding = { 255: "utf-16le", 254: "utf-16be" }[bytes[0]] ?? "utf-8";
      try {
        target.form.elements[target.dataset.fills].value = new TextDecoder(encoding, { fatal: true }).decode(bytes);
      } catch {
        alert(target.dataset.notText);
      }
    });
  }

  function sendOnce() {
    document.addEventListener("submit", (event) => {
      if (event.target.method !== "post") return;
      if (event.target.ariaBusy) event.preventDefault();
      event.target.ariaBusy = "true";
    });
    addEventListener("pageshow", () => all("form[aria-busy]").forEach((form) => form.removeAttribute("aria-busy")));
  }

  // In the static site, a script brings the tree. Its links start from the folder that has the home page.
  function tree() {
    if (!window.forgeTree) return;
    const [{ current }, home] = [one(".tree script").dataset, one(".brand").href];
    one(".tree").innerHTML = window.forgeTree;
    for (const link of all(".tree a")) {
      link.href = new URL(link.getAttribute("href"), home);
      if (link.href === new URL(current, location).href) link.ariaCurrent = "page";
    }
  }

  // Scroll the tree and the graph to the current node, without scrolling the page itself.
  function centre() {
    const [leaf, tree, node, picture] = [".tree [aria-current]", ".tree", ".box.centre", ".picture"].map(one);
    if (leaf && leaf.offsetTop > tree.clientHeight - 80) tree.scrollTop = leaf.offsetTop - tree.clientHeight / 2;
    if (node) picture.scrollLeft = node.getBoundingClientRect().left - picture.getBoundingClientRect().left - 40;
  }

  function blame() {
    const show = (event) => {
      const origin = event.target.closest("[data-origin]")?.dataset.origin;
      if (!origin) return;
      all("[data-origin]").forEach((run) => run.classList.toggle("shown", run.dataset.origin === origin));
      all("[data-discussion]").forEach((part) => (part.hidden = part.dataset.discussion !== origin));
    };
    for (const type of ["mouseover", "focusin"]) one(".blame")?.addEventListener(type, show);
  }

  function replay() {
    const form = one("[data-replay]");
    if (!form) return;
    const slider = form.elements.step;
    const play = one("[data-play]");
    let timer;
    const show = (step) => {
      slider.value = form.querySelector("output").value = step;
      for (const part of all("[data-first]")) {
        part.hidden = step < +part.dataset.first || step >= +(part.dataset.end ?? Infinity);
        part.classList.toggle("now", step === +part.dataset.first);
      }
    };
    const stop = () => {
      clearInterval(timer);
      play.ariaPressed = "false";
    };
    slider.addEventListener("input", () => {
      stop();
      show(+slider.value);
    });
    play.addEventListener("click", () => {
      if (play.ariaPressed === "true") return stop();
      play.ariaPressed = "true";
      if (slider.value === slider.max) show(+slider.min);
      timer = setInterval(() => (slider.value === slider.max ? stop() : show(+slider.value + 1)), 1400);
    });
  }

  // New turns are added and changed parts replaced. Open diffs, half-typed text and the caret stay as they are.
  function merge(page) {
    localTimes(page);
    const wasAtEnd = one("#latest").getBoundingClientRect().top < innerHeight;
    for (const turn of all(".turn", page)) {
      const old = document.getElementById(turn.id);
      if (!old) one(".timeline").append(turn);
      else if (old.className !== turn.className) old.replaceWith(turn);
    }
    for (const fresh of all("[data-live-part]", page)) {
      const old = document.getElementById(fresh.id);
      if (!old || (fresh.dataset.livePart && fresh.dataset.livePart === old.dataset.livePart)) continue;
      const [area, newArea] = [old, fresh].map((part) => part.querySelector("textarea"));
      if (area?.value && !newArea) continue;
      const hadFocus = area === document.activeElement;
      old.replaceWith(fresh);
      if (!area || !newArea) continue;
      newArea.value = area.value;
      newArea.setSelectionRange(area.selectionStart, area.selectionEnd);
      if (hadFocus) newArea.focus({ preventScroll: true });
    }
    if (wasAtEnd) one("#latest").scrollIntoView({ block: "nearest" });
  }

  function offline(isOffline) {
    one("[data-offline]").hidden = !isOffline;
    root.classList.toggle("offline", isOffline);
  }

  function elapsed() {
    setInterval(() => {
      const clock = one("[data-elapsed]");
      if (!clock) return;
      clock.began ??= Date.now() - 1000 * clock.dataset.elapsed - 500;
      const seconds = Math.floor((Date.now() - clock.began) / 1000);
      clock.textContent = `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`;
    }, 1000);
  }

  // Typing in a conflicted file's box chooses that text.
  function conflicts() {
    one("main").addEventListener("input", ({ target }) => {
      if (target.matches(".conflict textarea")) target.closest("fieldset").querySelector("[value=text]").checked = true;
    });
  }

  async function live() {
    const timeline = one("[data-pulse]");
    if (!timeline) return;
    let { beat } = timeline.dataset;
    let isComposing = false;
    document.addEventListener("compositionstart", () => (isComposing = true));
    document.addEventListener("compositionend", () => (isComposing = false));
    for (;;) {
      await new Promise((wake) => setTimeout(wake, one(".working") ? 1000 : 3000));
      if (document.hidden) continue;
      try {
        const pulse = await fetch(timeline.dataset.pulse, { cache: "no-store", signal: AbortSignal.timeout(20000) });
        offline(pulse.status >= 500);
        if (!pulse.ok || (await pulse.text()) === beat) continue;
        const reply = await fetch(timeline.dataset.source, { cache: "no-store" });
        const page = new DOMParser().parseFromString(await reply.text(), "text/html");
        if (one("form[aria-busy]")) continue; // a form is being submitted, so do not show a new box to type in
        if (isComposing) continue; // replacing the box would interrupt input method (IME) composition
        beat = page.querySelector("[data-pulse]").dataset.beat;
        merge(page);
      } catch {
        offline(true);
      }
    }
  }

  root.classList.add("js");
  withStorage((storage) => storage.getItem("forge-theme") && (root.dataset.theme = storage.getItem("forge-theme")));
  document.addEventListener("DOMContentLoaded", () => [theme, localTimes, keepAnchor, keys, inbox, files, sendOnce, tree, centre, blame, replay, elapsed, conflicts, live].forEach((start) => start()));
})();
