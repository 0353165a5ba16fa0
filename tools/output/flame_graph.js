// SPDX-License-Identifier: GPL-2.0
// Zoom and search for a flame graph. Names are only ever read and written as text.
"use strict";
(function () {
	const SVG = "http://www.w3.org/2000/svg", HTML = "http://www.w3.org/1999/xhtml";
	const PADDING = 3, LETTER = 7.3, BASELINE = 11, CONTROLS = 440;
	const picture = document.documentElement;

	function add(parent, space, kind, attributes) {
		const element = parent.appendChild(document.createElementNS(space, kind));

		for (const [name, value] of Object.entries(attributes))
			element.setAttribute(name, value);
		return element;
	}

	// Each comes before those that it has called.
	const boxes = Array.from(picture.querySelectorAll("g"), group => {
		const rect = group.querySelector("rect"), y = Number(rect.getAttribute("y"));
		const title = group.querySelector("title").textContent;
		const before = Number(rect.dataset.before);

		return {
			group, rect, y, before, end: before + Number(rect.dataset.weight),
			name: title.slice(0, title.lastIndexOf(" (")),
			label: group.querySelector("text") || add(group, SVG, "text", { y: y + BASELINE }),
		};
	});
	if (!boxes.length)
		return;
	const root = boxes[0];
	const left = Number(root.rect.getAttribute("x"));
	const width = Number(root.rect.getAttribute("width"));

	function place(box, x, size) {
		const room = Math.floor((size - 2 * PADDING) / LETTER), letters = Array.from(box.name);

		box.rect.setAttribute("x", x);
		box.rect.setAttribute("width", size);
		box.label.setAttribute("x", x + PADDING);
		box.label.textContent = letters.length <= room ? box.name :
			room < 3 ? "" : letters.slice(0, room - 2).join("") + "..";
	}

	function zoom(to) {
		const scale = width / (to.end - to.before);

		for (const box of boxes) {
			const isCaller = box.y > to.y, isShown = box.before < to.end && box.end > to.before;

			box.group.style.display = isShown ? "" : "none";
			box.group.classList.toggle("above", isCaller);
			if (isShown && isCaller)
				place(box, left, width);
			else if (isShown)
				place(box, left + (box.before - to.before) * scale,
				      (box.end - box.before) * scale);
		}
	}

	const frame = add(picture, SVG, "foreignObject",
			  { x: left + width - CONTROLS, y: 4, width: CONTROLS, height: 26 });
	const line = add(frame, HTML, "div", { style: "text-align: right" });
	const share = add(line, HTML, "span", { id: "share" });
	const field = add(line, HTML, "input", {
		type: "search", size: 36, placeholder: "search; click to zoom, Esc to reset",
		"aria-label": "search",
	});

	// A match inside another adds nothing.
	function search() {
		const wanted = field.value.toLowerCase();
		let found = 0, covered = 0;

		for (const box of boxes) {
			const isFound = box !== root && wanted !== "" &&
					box.name.toLowerCase().includes(wanted);

			box.group.classList.toggle("found", isFound);
			if (isFound && box.before >= covered) {
				found += box.end - box.before;
				covered = box.end;
			}
		}
		share.textContent = wanted ? (100 * found / root.end).toFixed(2) + "% " : "";
	}

	for (const box of boxes)
		box.group.addEventListener("click", () => zoom(box));
	field.addEventListener("input", search);
	document.addEventListener("keydown", event => {
		if (event.key === "Escape") {
			field.value = "";
			search();
			zoom(root);
		} else if (event.key === "f" && (event.ctrlKey || event.metaKey)) {
			event.preventDefault();
			field.focus();
		}
	});
})();
