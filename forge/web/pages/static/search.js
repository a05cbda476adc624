// Search in the static site, over search-index.js. Chinese is matched by pairs of characters, as on the server.
"use strict";
(() => {
  const UNSPACED = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}ー]+/gu;
  const [ANSWERS, HITS_PER_PAGE, EXCERPT] = [3, 20, 240];
  const { entries, code, questionWords, unspacedQuestionWords } = window.forgeSearchIndex;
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

  // A Latin term matches at the start of a word, and a number only as a whole.
  const patternOf = (term) => (/^[a-z\d]/.test(term) ? "(?<![a-z\\d])" : "") + term + (/\d$/.test(term) ? "(?!\\d)" : "");

  // The entries that contain any term, each with a score and the fraction of the terms it contains.
  function rank(terms) {
    const patterns = terms.map((term) => new RegExp(patternOf(term)));
    const found = entries.map((entry) => {
      // A turn is shown with its Session's title, but that title must not count as a match.
      const [title, text] = [entry.type === "turn" ? "" : fold(entry.title), fold(entry.text)];
      return { entry, weights: patterns.map((pattern) => 3 * pattern.test(title) + pattern.test(text)) };
    });
    const rarity = terms.map((_, n) => Math.log(1 + entries.length / (1 + found.filter((one) => one.weights[n]).length)));
    for (const one of found) {
      one.score = one.weights.reduce((sum, weight, n) => sum + weight * rarity[n], 0);
      one.share = one.weights.filter(Boolean).length / terms.length;
    }
    return found.filter((one) => one.score).sort((a, b) => b.share - a.share || b.score - a.score);
  }

  // The cards are rendered when the site is built, and are loaded only when there is one to show.
  function showAnswers(decisions) {
    const section = document.querySelector("#answers");
    const onload = () => {
      section.insertAdjacentHTML("beforeend", decisions.map((entry) => window.forgeAnswers[entries.indexOf(entry)]).join(""));
      section.hidden = false;
    };
    document.head.append(Object.assign(document.createElement("script"), { src: section.dataset.cards, onload }));
  }

  function withSuccessors(entry) {
    const chain = new Set([entry]);
    for (const { successors = [] } of chain) successors.forEach((place) => chain.add(entries[place]));
    return [...chain];
  }

  function hit(entry, terms) {
    const view = copyOf("hit");
    Object.assign(view.querySelector("a"), entry.url && { href: entry.url }, { textContent: entry.title });
    view.querySelector(".tag").textContent = labels.get(entry.type) ?? entry.type;
    for (const status of [entry.status ?? [], entry.marks ?? []].flat()) {
      const badge = element("span", labels.get(status) ?? status, "badge");
      badge.dataset.status = status;
      view.querySelector("p").before(" ", badge);
    }
    const places = terms.map((term) => fold(entry.text).search(patternOf(term))).filter((place) => place >= 0);
    const start = places.length ? Math.max(Math.min(...places) - 50, 0) : 0;
    const excerpt = (start ? "…" : "") + entry.text.slice(start, start + EXCERPT) + (entry.text.length > start + EXCERPT ? "…" : "");
    const parts = excerpt.split(new RegExp(`(${terms.map(patternOf).join("|") || "(?!)"})`, "iu"));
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
  const isDecision = (entry) => entry.type === "Decision";
  const number = fold(query).match(/(?<![a-z])adr[-_ #]?(\d+)/)?.[1];
  const governing = Object.hasOwn(code, query.trim()) ? code[query.trim()].map((place) => entries[place]) : [];
  const named = number && !governing.length ? entries.filter((entry) => entry.number === +number) : governing.slice(0, ANSWERS);
  const closest = ranked.filter((one) => isDecision(one.entry) && one.share >= 0.5).slice(0, ANSWERS);
  // A successor comes before the decision that it replaced, unless the query names a record.
  const best = named.length ? named : closest.map((one) => one.entry);
  const chains = best.map(withSuccessors).map((chain) => (named.length && !governing.length ? chain : chain.reverse()));
  const decisions = [...new Set(chains.flat())].filter(isDecision);
  const hits = ranked.filter((one) => one.share === 1).map((one) => one.entry);
  const more = document.querySelector("#hits button");
  if (decisions.length) showAnswers(decisions);
  document.querySelector("#governing ol").append(...governing.slice(0, HITS_PER_PAGE).map((entry) => hit(entry, terms)));
  document.querySelector("#governing").hidden = !governing.length;
  document.querySelector("#hits").hidden = !hits.length;
  document.querySelector("#nothing").hidden = decisions.length + governing.length + hits.length > 0;
  more.addEventListener("click", () => {
    document.querySelector("#hits ol").append(...hits.splice(0, HITS_PER_PAGE).map((one) => hit(one, terms)));
    more.hidden = !hits.length;
  });
  more.click();
})();
