// Put before every component's script. Text always goes in as text, never as HTML.

const ANOMALY_RGB = "211, 47, 47";

function element(tag, properties = {}, ...children) {
  const node = document.createElement(tag);
  for (const [name, value] of Object.entries(properties)) {
    if (name.startsWith("aria-") || name.startsWith("data-") || name === "role") node.setAttribute(name, value);
    else node[name] = value;
  }
  node.append(...children.filter((child) => child || child === 0));
  return node;
}

function unpack({ dtype, bdata }) {
  const text = atob(bdata);
  const bytes = new Uint8Array(text.length);
  for (let at = 0; at < text.length; at++) bytes[at] = text.charCodeAt(at);
  const Type = { f8: Float64Array, f4: Float32Array, i4: Int32Array, u1: Uint8Array }[dtype];
  return new Type(bytes.buffer);
}

function themeColour(node, name) {
  return getComputedStyle(node).getPropertyValue(`--st-${name}`).trim();
}

function fixed(value, digits = 2) {
  if (value === null || Number.isNaN(value)) return "–";
  if (Math.abs(value) >= 1e5) return value.toExponential(0);
  return value.toFixed(Math.abs(value) >= 100 ? 0 : digits).replace("-", "−");
}

// A canvas context in CSS pixels that is sharp on dense screens.
function sizedContext(canvas, width, height) {
  const ratio = window.devicePixelRatio || 1;
  canvas.width = Math.round(width * ratio);
  canvas.height = Math.round(height * ratio);
  canvas.style.width = `${width}px`;
  canvas.style.height = `${height}px`;
  const context = canvas.getContext("2d");
  context.scale(ratio, ratio);
  return context;
}

function showTip(tip, event, lines) {
  tip.replaceChildren(...lines.map((line) => element("div", {}, line)));
  tip.hidden = false;
  tip.style.left = `${Math.max(4, Math.min(event.clientX + 14, innerWidth - tip.offsetWidth - 8))}px`;
  tip.style.top = `${Math.min(event.clientY + 16, innerHeight - tip.offsetHeight - 8)}px`;
}

// Streamlit calls a component again with each new data; its view is built once and updated.
function component(View) {
  const views = new WeakMap();
  return ({ parentElement, data, setTriggerValue }) => {
    if (!views.has(parentElement)) views.set(parentElement, new View(parentElement));
    const view = views.get(parentElement);
    view.send = setTriggerValue;
    view.update(data);
    return () => view.dispose?.();
  };
}
