// Puts the page in the language of the captions. The English in index.html is the key to each translation.

const ATTRIBUTES = ["aria-label", "placeholder"];

let table = {};

export function say(english, ...parts) {
  return (Object.hasOwn(table, english) ? table[english] : english).replaceAll("{}", () => parts.shift());
}

// Taken before any caption is on the page, so that nobody's words are ever translated.
const texts = [];
for (const element of document.querySelectorAll("title, body *")) {
  const nodes = [...element.childNodes].filter((node) => node.nodeType === Node.TEXT_NODE);
  nodes.push(...ATTRIBUTES.map((name) => element.getAttributeNode(name)).filter(Boolean));
  texts.push(...nodes.map((node) => [node, node.nodeValue]));
}

export function setLanguage(language) {
  table = language.table;
  document.documentElement.lang = Object.keys(table).length ? language.lang : "en";
  for (const [node, english] of texts) node.nodeValue = english.replace(english.trim(), say(english.trim()));
}
