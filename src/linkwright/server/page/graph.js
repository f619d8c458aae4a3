// The graph of candidates: one node for each entity, laid out by forces from a fixed start.

const MOST_MENTIONS = 10;
const RUNNERS_UP = 2;
const LABEL_CHARACTERS = 24;
const STEPS = 300;

function shape(tag, attributes, ...children) {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}

// The chosen mention's candidates, and the best of the mentions nearest to it.
function nodesNear(mentions, chosen, room) {
  const nodes = new Map();
  const distance = (mention) => Math.abs(mention.start - chosen.start);
  const nearest = mentions.toSorted((a, b) => distance(a) - distance(b)).slice(0, MOST_MENTIONS);
  for (let rank = 0; rank <= 2 * RUNNERS_UP; rank++) {
    for (const mention of nearest) {
      const candidate = mention.candidates[rank];
      if (!candidate || nodes.size >= room || (rank > RUNNERS_UP && mention !== chosen)) continue;
      const { entity, score } = candidate;
      if (nodes.has(entity.id)) continue;
      const letters = [...entity.title];
      const label = letters.length > LABEL_CHARACTERS ? `${letters.slice(0, LABEL_CHARACTERS - 1).join("")}…` : entity.title;
      const radius = 4 + 11 * Math.sqrt(Math.min(Math.max(score, 0), 1));
      nodes.set(entity.id, { mention, candidate, label, radius, half: Math.max(radius, 3.3 * label.length) + 4 });
    }
  }
  return nodes;
}

function layOut(nodes, edges, width, height) {
  nodes.forEach((node, at) => {
    const angle = (2 * Math.PI * at) / nodes.length;
    node.x = width * (0.5 + 0.3 * Math.cos(angle));
    node.y = height * (0.5 + 0.3 * Math.sin(angle));
  });
  const spacing = Math.min(Math.sqrt((width * height) / nodes.length), 150);
  const move = (a, b, dx, dy) => {
    a.x += dx; a.y += dy; b.x -= dx; b.y -= dy;
  };
  for (let step = 0; step < STEPS; step++) {
    const heat = Math.max(0, 1 - step / (0.85 * STEPS));
    for (const [a, b] of edges) {
      const pull = (0.12 * heat) / Math.sqrt(a.degree * b.degree);
      move(a, b, (b.x - a.x) * pull, (b.y - a.y) * pull);
    }
    nodes.forEach((a, at) => {
      for (const b of nodes.slice(at + 1)) {
        const dx = a.x - b.x, dy = a.y - b.y || 0.1;
        const push = (0.03 * heat * spacing ** 2) / (dx * dx + dy * dy + 100);
        move(a, b, dx * push, dy * push);
        // Later on, part the boxes of circle and label that still overlap, the shorter way.
        const overX = a.half + b.half - Math.abs(dx), overY = a.radius + b.radius + 20 - Math.abs(dy);
        if (heat < 0.5 && overX > 0 && overY > 0) {
          if (overX < overY) move(a, b, (Math.sign(dx) * overX) / 2, 0);
          else move(a, b, 0, (Math.sign(dy) * overY) / 2);
        }
      }
    });
    const gravity = 0.045 * heat;
    for (const node of nodes) {
      node.x += (width / 2 - node.x) * gravity * (height / width);
      node.y += (height / 2 - node.y) * gravity * (width / height);
      node.x = Math.min(Math.max(node.x, node.half), width - node.half);
      node.y = Math.min(Math.max(node.y, node.radius + 6), height - node.radius - 18);
    }
  }
}

export function drawGraph(svg, { mentions, edges }, chosen, shown, choose) {
  const width = svg.clientWidth;
  const byId = nodesNear(mentions, chosen, Math.max(12, Math.floor(width / 32)));
  // The order is that of the text, so that choosing another mention moves as little as it can.
  const nodes = [...byId.values()].sort((a, b) => a.mention.start - b.mention.start);
  const pairs = edges.map((ids) => ids.map((id) => byId.get(id))).filter(([a, b]) => a && b && a !== b);
  for (const node of pairs.flat()) node.degree = (node.degree ?? 0) + 1;
  const height = Math.min(120 + (nodes.length * 9000) / width, 380);
  layOut(nodes, pairs, width, height);
  const isShown = (node) => node.candidate.entity.id === shown?.entity.id;
  const winners = new Set(mentions.map((mention) => mention.entity?.id));
  const lines = pairs.map(([a, b]) =>
    shape("line", { x1: a.x, y1: a.y, x2: b.x, y2: b.y, class: isShown(a) || isShown(b) ? "near" : "" }));
  const dots = nodes.map((node) => {
    const { entity, score } = node.candidate;
    const classes = `${winners.has(entity.id) ? "winner" : ""} ${isShown(node) ? "chosen" : ""}`;
    const dot = shape("g", { class: classes, "data-type": entity.type, transform: `translate(${node.x} ${node.y})` },
      shape("title", {}, `${entity.title}: ${score.toFixed(2)} for “${node.mention.text}”`),
      shape("circle", { r: node.radius }),
      shape("text", { y: node.radius + 13 }, node.label));
    dot.addEventListener("click", () => choose(node.mention, node.candidate));
    return dot;
  });
  svg.setAttribute("viewBox", `0 0 ${width} ${height}`);
  svg.replaceChildren(...lines, ...dots);
}
