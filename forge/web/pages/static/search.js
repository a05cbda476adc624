// Search in the static site, over search-index.js. Chinese is matched by pairs of characters, as on the server.
"use strict";
(() => {
  const UNSPACED = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}ー]+/gu;
  const [ANSWERS, HITS_PER_PAGE, EXCERPT] = [3, 20, 240];
  const { entries, questionWords, unspacedQuestionWords } = window.forgeSearchIndex;
  const fold = (text) => text.normalize("NFKC").toLowerCase();
  const labels = new Map([...document.querySelector("#labels").content.children].map((data) => [data.value, data.textContent]));
  const copyOf = (id) => document.getElementById(id).content.firstElementChild.cloneNode(true);
  const element = (tag, textContent, className = "") => Object.assign(document.createElement(tag), { textContent, className });

  function termsOf(text) {
    const pairs = (text.match(UNSPACED) ?? []).flatMap((run) => {
      const chars = [...run];
      return chars.length === 1 ? chars : chars.slice(1).map((char, n) => chars[n] + char);
    });
    const words = text.replace(UNSPACED, " ").match(/[\p{L}\p{N}]+/gu) ?? [];
    return [...new Set([...pairs, ...words.map((word) => word.replace(/(?<=[a-z]{4})(ing|ed|es|ies|s|e|y)$/, ""))])];
  }

  function subjectOf(query) {
    const rest = unspacedQuestionWords.reduce((text, word) => text.replaceAll(word, " "), query);
    return rest.replace(/[a-z]+/g, (word) => (questionWords.includes(word) ? " " : word));
  }

  // The entries that contain any term, each with a score and the fraction of the terms it contains.
  function rank(terms) {
    const found = entries.map((entry) => {
      // A turn is shown with its Session's title, but that title must not count as a match.
      const [title, text] = [entry.type === "turn" ? "" : fold(entry.title), fold(entry.text)];
      return { entry, weights: terms.map((term) => 3 * title.includes(term) + text.includes(term)) };
    });
    const rarity = terms.map((_, n) => Math.log(1 + entries.length / (1 + found.filter((one) => one.weights[n]).length)));
    for (const one of found) {
      one.score = one.weights.reduce((sum, weight, n) => sum + weight * rarity[n], 0);
      one.share = one.weights.filter(Boolean).length / terms.length;
    }
    return found.filter((one) => one.score).sort((a, b) => b.share - a.share || b.score - a.score);
  }

  function filled(id, entry) {
    const view = copyOf(id);
    Object.assign(view.querySelector("a"), entry.url && { href: entry.url }, { textContent: entry.title });
    const badge = view.querySelector(".badge");
    badge.dataset.status = view.dataset.status = entry.status ?? "";
    badge.textContent = labels.get(entry.status) ?? entry.status;
    return view;
  }

  function answer({ entry }) {
    const view = filled("answer", entry);
    const [option, reason] = view.querySelectorAll(".chosen p");
    option.textContent = entry.chose ?? (entry.because ? "" : entry.title);
    reason.textContent = entry.because;
    const rejected = entry.over.flatMap(([name, why]) => [element("p", name, "option"), element("p", why)]);
    view.querySelector(".rejected p").replaceWith(...rejected);
    view.querySelector(".rejected").hidden = !rejected.length;
    return view;
  }

  function hit({ entry }, terms) {
    const view = filled("hit", entry);
    view.querySelector(".tag").textContent = labels.get(entry.type) ?? entry.type;
    const places = terms.map((term) => fold(entry.text).indexOf(term)).filter((place) => place >= 0);
    const start = places.length ? Math.max(Math.min(...places) - 50, 0) : 0;
    const excerpt = (start ? "…" : "") + entry.text.slice(start, start + EXCERPT) + (entry.text.length > start + EXCERPT ? "…" : "");
    const parts = excerpt.split(new RegExp(`(${terms.join("|")})`, "iu"));
    view.querySelector("p").append(...parts.map((part, n) => (n % 2 ? element("mark", part) : part)));
    return view;
  }

  const query = new URLSearchParams(location.search).get("q") ?? "";
  document.querySelector("[data-ask]").value = query;
  document.querySelectorAll("[data-translation]").forEach((link) => (link.search = location.search));
  if (!query.trim()) return;
  const subject = termsOf(subjectOf(fold(query)));
  const terms = subject.length ? subject : termsOf(fold(query));
  const ranked = rank(terms);
  const decisions = ranked.filter((one) => one.entry.over && one.share >= 0.5).slice(0, ANSWERS);
  const hits = ranked.filter((one) => one.share === 1);
  const more = document.querySelector("#hits button");
  document.querySelector("#answers").append(...decisions.map(answer));
  document.querySelector("#answers").hidden = !decisions.length;
  document.querySelector("#hits").hidden = !hits.length;
  document.querySelector("#nothing").hidden = decisions.length + hits.length > 0;
  more.addEventListener("click", () => {
    document.querySelector("#hits ol").append(...hits.splice(0, HITS_PER_PAGE).map((one) => hit(one, terms)));
    more.hidden = !hits.length;
  });
  more.click();
})();
