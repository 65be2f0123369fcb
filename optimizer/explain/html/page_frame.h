#pragma once

#include <string_view>

namespace sextant {

// The HTML that comes before the content of a plan's page, and the HTML that comes after it.
inline constexpr std::string_view kPageStart = R"html(<!doctype html>
<html lang="en"><head><meta charset="utf-8"><title>Query plan</title>
<meta name="viewport" content="width=device-width">
<meta http-equiv="Content-Security-Policy"
  content="default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'">
<style>
* { box-sizing: border-box }
body { margin: 0; display: flex; height: 100vh; font: 14px/1.35 system-ui, sans-serif; color: #1c2733 }
main { flex: 1; overflow: auto; padding: 12px 24px }
aside { width: 440px; overflow: auto; padding: 12px 20px; background: #f6f8fa; border-left: 1px solid #d5dce3 }
h1, h2 { font-size: 17px; margin: 8px 0; overflow-wrap: anywhere }
h3 { font-size: 13px; margin: 16px 0 4px; color: #566575 }
pre { margin: 0; font-size: 12px; white-space: pre-wrap; overflow-wrap: anywhere }
.warning { color: #9a4b00 }
.fragment { width: max-content; padding: 0 8px 8px; border: 1px solid #9db7d1; border-radius: 8px; background: #f5f9fd }
main > .fragment { margin: 12px 0 }
.title { padding: 3px 0 3px 32px; font-size: 12px; color: #1d6fb8 }
.node { display: block; position: relative; width: 340px; padding: 4px 8px; border: 1px solid #aab5c0; border-radius: 6px;
  background: hsl(16 100% calc(100% - var(--heat) * 36%)); font: inherit; color: inherit; text-align: left; cursor: pointer }
.node > * { display: block; overflow: hidden; white-space: nowrap; text-overflow: ellipsis }
.node small { color: #46535f }
.node .share { float: right; margin-left: 6px; font-weight: 600 }
.node.motion { border: 2px solid #1d6fb8 }
.node[aria-pressed=true] { labels: 3px solid #1c2733 }
.edge { position: relative; min-height: 20px; padding: 2px 0 2px 32px; font-size: 12px; color: #566575 }
.edge::before { content: ""; position: absolute; inset: 0 auto 0 calc(18px - var(--thick) / 2);
  width: var(--thick); background: #8a97a6 }
.edge.title { color: #1d6fb8 }
.side { margin: 0 0 6px 12px; font-size: 14px; color: #1c2733 }
.enclosed { margin-left: -9px }
figure { margin: 12px 0 }
svg { display: block; width: 100%; height: 90px; border-bottom: 1px solid #8a97a6 }
.observed { fill: #6f9cc6 }
.predicted { fill: #e8702a; color: #c2540f }
.axis { display: flex; justify-content: space-between; margin: 0; font-size: 12px; color: #566575 }
</style></head><body>
)html";

inline constexpr std::string_view kPageEnd = R"html(<script>
function show(node) {
  for (const other of document.querySelectorAll(".node")) other.ariaPressed = other === node;
  for (const panel of document.querySelectorAll("aside section"))
    panel.hidden = panel.id !== node.getAttribute("aria-controls");
}
for (const node of document.querySelectorAll(".node")) node.onclick = () => show(node);
</script></body></html>
)html";

}  // namespace sextant
