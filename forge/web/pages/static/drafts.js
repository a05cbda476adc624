// Keeps what is typed into a form until the server has recorded it, across other buttons, reloads and a new sign-in.
// The copy is in this tab's session storage, so nobody else who uses the browser later can see it.
"use strict";
(() => {
  const SENT = "forge-sent";
  const fields = (form) => [...form.querySelectorAll("textarea, select, input:not([type]), [type=url], [data-kept]")];
  const keyOf = (form) => ["draft", form.getAttribute("action"), form.querySelector("[data-identifies]")?.value, ...fields(form).filter((field) => !field.options).map((field) => field.name)].join(" ");

  function save(form) {
    const values = fields(form).map((field) => [field.name, field.value]);
    if (values.length) sessionStorage.setItem(keyOf(form), JSON.stringify(values));
  }

  function restore(form) {
    const values = new Map(JSON.parse(sessionStorage.getItem(keyOf(form))));
    for (const field of fields(form)) {
      const value = values.get(field.name) ?? field.value;
      if (value === field.value || (field.options && ![...field.options].some((option) => option.value === value))) continue;
      field.value = value;
      field.closest("details")?.setAttribute("open", "");
    }
  }

  try {
    const sent = sessionStorage.getItem(SENT);
    sessionStorage.removeItem(SENT);
    if (document.cookie.split("; ").includes(`${SENT}=1`) && sent) {
      sessionStorage.removeItem(sent);
      document.cookie = `${SENT}=; path=/; max-age=0`;
    }
    // If the server answered with the same form, what it filled in is newer than the copy.
    const isAnswer = (form) => "answered" in document.body.dataset && keyOf(form) === sent;
    for (const form of document.querySelectorAll("form[method=post]")) (isAnswer(form) ? save : restore)(form);
  } catch {
    return; // storage is disabled
  }
  document.addEventListener("input", ({ target }) => target.form?.method === "post" && save(target.form));
  document.addEventListener("click", ({ target }) => target.matches("[data-discards]") && sessionStorage.removeItem(keyOf(target.closest("form"))));
  document.addEventListener("submit", ({ target }) => {
    document.cookie = `${SENT}=; path=/; max-age=0`;
    if (target.getAttribute("action") === "/sign-out") sessionStorage.clear();
    else sessionStorage.setItem(SENT, keyOf(target));
  });
})();
