// A controller's keys belong to the radio. Whatever has been clicked, typing goes on in the input line.

const TEXT_FIELDS = "input:not([type]), input[type=number], textarea";

export function keepTypingIn(field) {
  let pointing = false; // or else the controls are being worked by keyboard, and keep the focus
  const giveBack = () => {
    if (!document.querySelector("dialog[open]") && !document.activeElement.matches(TEXT_FIELDS)) field.focus();
  };
  const afterPointing = () => pointing && setTimeout(() => getSelection().isCollapsed && giveBack());
  addEventListener("pointerdown", ({ pointerType }) => (pointing = pointerType !== "touch"), true);
  addEventListener("click", ({ target }) => target.closest("select") || afterPointing());
  addEventListener("change", afterPointing);
  addEventListener("close", () => setTimeout(giveBack), true);
  addEventListener("keydown", ({ key, ctrlKey, metaKey, altKey }) => {
    const typed = (key.length === 1 || key === "Process") && !(ctrlKey || metaKey || altKey);
    if (key === "Tab") pointing = false;
    if (typed && (key !== " " || pointing)) giveBack();
  });
}
