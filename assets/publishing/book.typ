// Draws the sheets that fairycraft/publishing/pdf.py describes. It decides nothing.

#let book = json(bytes(sys.inputs.book))
#let direction(is-rtl) = if is-rtl { rtl } else { ltr }
#let wash-layers = 20
#let far = 4000pt // wider than any line, so that none can wrap

#set document(title: book.title, author: book.author)
#set text(
  ..book.language, dir: direction(book.rtl), hyphenate: false, ligatures: false, overhang: false,
  top-edge: "baseline", bottom-edge: "baseline", cjk-latin-spacing: none,
)

#let at((x, y, width, height), body, ..look) = place(
  top + left, dx: x * 1pt, dy: y * 1pt,
  block(width: width * 1pt, height: height * 1pt, ..look, body),
)

#let draw-picture(frame) = {
  let ((x, y, ..), (left, top, width, height)) = (frame.box, frame.image)
  let picture = image(frame.file + ".jpg", alt: frame.alt, width: 100%, height: 100%, fit: "stretch")
  at(frame.box, clip: true, radius: frame.radius * 1pt, at((left - x, top - y, width, height), picture))
}

// PDF has no blur, so the soft edge is a stack of faint rectangles.
#let draw-wash((x, y, width, height), wash) = for layer in range(wash-layers) {
  let by = wash.feather * (0.25 + layer / wash-layers)
  let clear = calc.pow(1 - calc.min(wash.opacity, 0.99), 1 / wash-layers)
  let fill = rgb(wash.colour).transparentize(clear * 100%)
  at((x - by, y - by, width + 2 * by, height + 2 * by), none, fill: fill, radius: by * 1.5pt)
}

#let draw-span(span) = {
  let words = text(
    span.text, font: book.families.at(int(span.display)), size: span.size * 1pt, fill: rgb(span.colour),
    weight: span.weight, style: if span.italic { "italic" } else { "normal" },
    stroke: if span.thickened { span.size * 0.035pt + rgb(span.colour) },
  )
  if span.slanted { box(skew(ax: -11deg, origin: bottom + left, words)) } else { words }
}

#let draw-line(line) = place(top + left, dx: line.x * 1pt - line.anchor * far, dy: line.y * 1pt, {
  set text(..line.language, dir: direction(line.rtl))
  let side = (left, center, right).at(int(2 * line.anchor))
  block(width: 0pt, place(left, block(width: far, align(side, par(line.spans.map(draw-span).join())))))
})

#let draw-page(page) = {
  if page.picture != none { draw-picture(page.picture) }
  for (box, fill, radius) in page.rectangles { at(box, none, fill: rgb(fill), radius: radius * 1pt) }
  for frame in page.texts { if frame.wash != none { draw-wash(frame.box, frame.wash) } }
  for frame in page.texts { frame.lines.map(draw-line).join() }
}

#for (size, placed, spine) in book.sheets {
  page(width: size.at(0) * 1pt, height: size.at(1) * 1pt, margin: 0pt, fill: if spine != none { rgb(spine) }, {
    for one in placed {
      at(one.window, clip: true, fill: rgb(one.background), at((..one.corner, ..one.size), draw-page(one)))
    }
  })
}
