// Opens all of a report, and replaces it by what is drawn and each label that is cut off or lies
// on another.
document.querySelectorAll('details').forEach((part) => (part.open = true));
const boxes = (root, what) =>
  [...root.querySelectorAll(what)].map((node) => [node.getBoundingClientRect(), node.textContent]);
const overlap = (a, b) =>
  a.left < b.right - 1 && b.left < a.right - 1 && a.top < b.bottom - 1 && b.top < a.bottom - 1;
const outside = (a, b) =>
  a.left < b.left - 1 || a.right > b.right + 1 || a.top < b.top - 1 || a.bottom > b.bottom + 1;

const faults =
  document.documentElement.scrollWidth > innerWidth ? ['the page scrolls sideways'] : [];
for (const svg of document.querySelectorAll('svg')) {
  const frame = svg.getBoundingClientRect(),
    labels = boxes(svg, 'text');
  labels.forEach(([box, text], at) => {
    if (outside(box, frame) || labels.slice(at + 1).some(([other]) => overlap(box, other)))
      faults.push(text);
  });
}
const drawn = (what) => boxes(document, what).filter(([box]) => box.width > 0).length;
const cells = [...document.querySelectorAll('td')].map((cell) => cell.textContent);
const found = { faults, plots: drawn('svg'), points: drawn('circle'), cells };
document.body.textContent = '@@' + JSON.stringify(found) + '@@';
