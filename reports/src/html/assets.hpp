// The page's style sheet and script. Every rule stands under .twinrun, so that a failure can sit in another page.
#pragma once

#include <string_view>

namespace twinrun::reports {

inline constexpr std::string_view style_sheet = R"css(<style>
.twinrun{--ink:#1c2430;--soft:#5c6878;--line:#dde2e9;--wash:#f4f6f9;--good:#15753a;--good-wash:#e2f5e8;--bad:#c0232c;
  --bad-wash:#fdeaea;--warn:#8a5a00;--warn-wash:#fff3d1;--blue:#1d5fc2;--blue-wash:#e6effd;
  --mono:ui-monospace,"DejaVu Sans Mono",Menlo,Consolas,monospace;--tone:var(--soft);--tone-wash:var(--wash);
  color:var(--ink);font:14px/1.45 system-ui,"Segoe UI",Roboto,"DejaVu Sans",sans-serif;text-align:left}
body.twinrun{margin:0;background:var(--wash)}
.twinrun *{box-sizing:border-box}
.twinrun .passed,.twinrun .proved{--tone:var(--good);--tone-wash:var(--good-wash)}
.twinrun .failed{--tone:var(--bad);--tone-wash:var(--bad-wash)}
.twinrun .inconclusive{--tone:var(--warn);--tone-wash:var(--warn-wash)}
.twinrun .sampled{--tone:var(--blue);--tone-wash:var(--blue-wash)}
.twinrun header{background:var(--tone);color:#fff;padding:22px 0 52px}
.twinrun header>*,.twinrun main{max-width:1200px;margin:0 auto;padding:0 24px;overflow-wrap:anywhere}
.twinrun header p{opacity:.9}
.twinrun header .why{font-size:17px;opacity:1;margin-bottom:4px}
.twinrun h1{font-size:30px}
.twinrun h2{font-size:18px;margin:28px 0 10px}
.twinrun h3{font-size:17px;margin:0;color:var(--tone);overflow-wrap:anywhere}
.twinrun h4{font-size:11px;letter-spacing:.06em;text-transform:uppercase;color:var(--soft);margin:16px 0 6px}
.twinrun main{padding-bottom:48px}
.twinrun a{color:inherit}
.twinrun .card{background:#fff;border:1px solid var(--line);border-radius:8px;padding:14px 18px;margin-bottom:14px;
  min-width:0}
.twinrun nav{display:grid;grid-template-columns:repeat(auto-fit,minmax(150px,1fr));gap:0 12px;margin-top:-34px}
.twinrun nav .card{text-decoration:none;padding:10px 14px}
.twinrun nav b{display:block;color:var(--tone);text-transform:capitalize;font-size:15px}
.twinrun .note{color:var(--soft);margin:2px 0;overflow-wrap:anywhere}
.twinrun .pill{color:var(--tone);background:var(--tone-wash);border-radius:10px;padding:1px 9px;font-size:12px;
  font-weight:600;white-space:nowrap;text-decoration:none}
.twinrun .scroll{overflow-x:auto}
.twinrun table{border-collapse:collapse;width:100%}
.twinrun th{color:var(--soft);font-size:12px;font-weight:600;text-align:left;white-space:nowrap}
.twinrun th,.twinrun td{padding:4px 14px 4px 0;overflow-wrap:normal}
.twinrun td{border-top:1px solid var(--line);text-align:left}
.twinrun td:first-child{font:12.5px var(--mono);overflow-wrap:anywhere;min-width:150px}
.twinrun .number{text-align:right;font-variant-numeric:tabular-nums;white-space:nowrap}
.twinrun .mark{color:var(--tone);font-weight:700}
.twinrun summary{cursor:pointer;color:var(--soft)}
.twinrun ul{margin:4px 0;padding-left:20px;overflow-wrap:anywhere}
.twinrun .beside{display:flex;flex-wrap:wrap;gap:0 24px;align-items:flex-start}
.twinrun .beside>*{flex:1 1 320px;min-width:0}
.twinrun .beside>.wide{flex:0 1 auto;min-width:min(400px,100%);max-width:100%}
.twinrun .wide ul{width:0;min-width:100%}
.twinrun pre,.twinrun code{font:12px/1.55 var(--mono);margin:0}
.twinrun pre{position:relative;background:var(--wash);border-radius:6px;padding:8px 0;overflow:auto;max-height:560px}
.twinrun pre span{display:block;padding:0 10px;min-width:max-content}
.twinrun pre span[data-line]::before{content:attr(data-line);display:inline-block;width:4ch;margin-right:2ch;
  text-align:right;color:var(--soft)}
.twinrun pre .comment{color:var(--soft)}
.twinrun pre .blamed,.twinrun tr.first td{background:var(--bad-wash);color:var(--bad)}
.twinrun pre .lit{background:var(--warn-wash)}
.twinrun .difference td{font:12px var(--mono);min-width:0;padding-left:6px}
.twinrun .command{display:flex;gap:10px;align-items:center;background:var(--ink);color:#fff;border-radius:6px;
  padding:8px 12px}
.twinrun .command code{flex:1;white-space:pre-wrap;overflow-wrap:anywhere;user-select:all;background:none;color:inherit}
.twinrun button{font:inherit;font-size:12px;border:0;border-radius:4px;padding:2px 10px;cursor:pointer}
.twinrun .bars{columns:230px;column-gap:28px}
.twinrun .bars div{display:flex;justify-content:space-between;font:12px/20px var(--mono);padding:0 6px;margin-bottom:2px;
  background:linear-gradient(90deg,var(--blue-wash) var(--share),transparent 0)}
.twinrun svg{display:block}
.twinrun .graph{max-width:100%;margin:auto}
.twinrun text{font:12px var(--mono);fill:var(--ink);white-space:pre}
.twinrun .lane{fill:var(--wash);rx:6px}
.twinrun .step rect{fill:#fff;stroke:#b9c2cf;rx:4px}
.twinrun .step:hover rect{stroke-width:2}
.twinrun .head rect{fill:none;stroke:none}
.twinrun .head text{font-weight:700}
.twinrun .blocks rect{fill:var(--warn-wash);stroke:#d9a930}
.twinrun .wakes rect{fill:var(--blue-wash);stroke:var(--blue)}
.twinrun .fails rect{fill:var(--bad-wash);stroke:var(--bad)}
.twinrun .stuck rect{fill:var(--bad);stroke:var(--bad)}
.twinrun .where,.twinrun .gap{fill:var(--soft);font-size:11px}
.twinrun .where{text-anchor:end}
.twinrun .stuck text{fill:#fff}
.twinrun .asleep{stroke:#d9a930;stroke-width:2;stroke-dasharray:3 3}
.twinrun .edge{color:#8793a3}
.twinrun .edge.wakes{color:var(--blue)}
.twinrun .edge.cycle,.twinrun .edge.unused{color:var(--bad)}
.twinrun .edge path{fill:none;stroke:currentColor;stroke-width:1.4}
.twinrun .edge.unused path{stroke-dasharray:4 4}
.twinrun .edge polygon{fill:currentColor}
.twinrun .node text,.twinrun .tag{text-anchor:middle}
.twinrun .tag{font-size:11px;stroke:#fff;stroke-width:6;stroke-linejoin:round;paint-order:stroke}
.twinrun .node.task rect{fill:var(--blue-wash);stroke:var(--blue);rx:15px}
.twinrun .node.object rect{fill:var(--warn-wash);stroke:#d9a930;rx:2px}
</style>)css";

/// Conveniences only: the page reads the same without them.
inline constexpr std::string_view page_script = R"js(<script>
for (const card of document.querySelectorAll("article")) {
  const source = card.querySelector(".source");
  const reveal = (line) => {
    const offset = line.offsetTop - source.scrollTop;
    if (offset < 0 || offset > source.clientHeight - 20) source.scrollTop = line.offsetTop - source.clientHeight / 2;
  };
  const blamed = card.querySelector(".blamed");
  if (blamed) reveal(blamed);
  for (const step of card.querySelectorAll(".step")) {
    const line = source?.querySelector(`[data-line="${step.dataset.line}"]`);
    if (!line) continue;
    step.onmouseenter = () => { line.classList.add("lit"); reveal(line); };
    step.onmouseleave = () => line.classList.remove("lit");
  }
  const command = card.querySelector(".command");
  if (!command || !navigator.clipboard) continue;
  const button = command.appendChild(document.createElement("button"));
  button.textContent = "Copy";
  button.onclick = async () => {
    await navigator.clipboard.writeText(command.firstChild.textContent);
    button.textContent = "Copied";
  };
}
</script>)js";

}  // namespace twinrun::reports
