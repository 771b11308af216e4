// Ranks search results. Sphinx puts lib's names first, but a reader more often wants a lesson.
var Scorer = {
  score([page, title, , , score]) {
    if (!page.startsWith("notebooks/")) return score;
    const words = (text) => text.toLowerCase().match(/[a-z0-9]+/g) ?? [];
    const asked = words(new URLSearchParams(location.search).get("q") ?? "");
    const topic = words(page.split("/").pop()).slice(1);
    const within = (known) => asked.every((word) => known.includes(word));
    if (within(topic)) return score + 300 - 20 * topic.length;
    return score + (within(words(title)) ? 100 : 0);
  },
  // A scorer replaces Sphinx's whole, so it must give these weights too.
  objNameMatch: 11,
  objPartialMatch: 6,
  objPrio: { 0: 15, 1: 5, 2: -5 },
  objPrioDefault: 0,
  title: 15,
  partialTitle: 7,
  term: 5,
  partialTerm: 2,
};
