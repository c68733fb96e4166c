// Lint runs in the background, so ask for its findings until they are current.

const findings = () => document.getElementById("findings");
const hasResults = (element) => Boolean(element.querySelector(".about"));

while (findings().hasAttribute("data-checking")) {
  const answer = await fetch("/health/findings").catch(() => null);
  const page = new DOMParser().parseFromString(answer?.ok ? await answer.text() : "", "text/html");
  const fresh = page.getElementById("findings");
  if (!fresh) {
    for (const note of findings().querySelectorAll(".vacant")) {
      note.textContent = "The desk did not answer. Reload to try again.";
    }
    break;
  }
  // Findings that someone may be reading stay until the check that replaces them is current.
  if (!fresh.hasAttribute("data-checking") || !hasResults(findings())) findings().replaceWith(fresh);
  if (findings().hasAttribute("data-checking")) await new Promise((done) => setTimeout(done, 500));
}
