"""Typos of titles, and what the search box puts first for them."""

import string

# Types each text into the box, and gives the first match's title.
_FIRST_MATCHES = """async (texts) => {
  const [box, input] = ["#masthead .search", "#masthead input"].map((part) => document.querySelector(part));
  const firsts = [];
  input.focus();
  for (const text of texts) {
    input.value = text;
    input.dispatchEvent(new Event("input"));
    while (box.ariaBusy === "true") await new Promise((done) => setTimeout(done));
    firsts.push(box.querySelector("[role=option]")?.firstChild.textContent ?? null);
  }
  return firsts;
}"""


def with_typo(title, chance):
    """Type a title in small letters, with one letter added, dropped, changed, or swapped with the next."""
    text = title.replace("_", " ").lower()
    while True:
        at, letter = chance.randrange(len(text)), chance.choice(string.ascii_lowercase)
        head, tail = text[:at], text[at:]
        typed = head + chance.choice([letter + tail, tail[1:], letter + tail[1:], tail[1:2] + tail[:1] + tail[2:]])
        if typed != text and typed.strip():
            return typed


def missed_typos(reader, titles, chance):
    """Give the typed text, the title and the first match of each typo that does not put its article first."""
    texts = [with_typo(title, chance) for title in titles]
    firsts = reader.page.evaluate(_FIRST_MATCHES, texts)
    return [each for each in zip(texts, titles, firsts, strict=True) if each[1].replace("_", " ") != each[2]]
