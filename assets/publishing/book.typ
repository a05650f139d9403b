// Draws the sheets that fairycraft/publishing/pdf.py describes. It decides nothing but line breaks.

#let book = json(bytes(sys.inputs.book))
#let paint(colour) = if colour != none { rgb(colour) }

#set document(title: book.title, author: book.author)
// Each line is as tall as a browser makes it, whichever fonts it mixes.
#set text(
  font: book.families, hyphenate: false, ligatures: false, overhang: false,
  top-edge: (book.leading / 2 + 0.375) * 1em, bottom-edge: (0.375 - book.leading / 2) * 1em,
)
#set par(leading: 0pt, spacing: book.paragraph-gap * 1em, linebreaks: "simple")

#let at((x, y, width, height), body, ..look) = place(
  top + left, dx: x * 1pt, dy: y * 1pt,
  block(width: width * 1pt, height: height * 1pt, ..look, body),
)

#let draw-plate(plate) = {
  let ((x, y, ..), (left, top, width, height)) = (plate.box, plate.image)
  let picture = image(
    plate.file + ".pdf", alt: plate.alt, width: 100%, height: 100%, fit: "stretch",
  )
  at(plate.box, clip: true, radius: plate.radius * 1pt, at((left - x, top - y, width, height), picture))
}

#let draw-words(words) = at(words.box, {
  set text(size: words.size * 1pt, fill: rgb(words.colour))
  set align(if words.align == "center" { center } else { start })
  set align(if words.middle { horizon } else { top })
  show heading: set text(size: words.size * 1pt, weight: 600)
  show heading: set block(spacing: book.paragraph-gap * 1em)
  // A word wider than the column may break anywhere. Some scripts have their own rules for that.
  show regex("[^ \n\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]{12,}"): word => context {
    if measure(word).width > words.box.at(2) * 1pt { word.text.clusters().map(box).join() } else { word }
  }
  for paragraph in words.paragraphs {
    set text(dir: if paragraph.rtl { rtl } else { ltr })
    if words.heading { heading(paragraph.text) } else { par(paragraph.text) }
  }
})

#let draw-leaf(leaf) = {
  if leaf.plate != none { draw-plate(leaf.plate) }
  for panel in leaf.panels {
    at(panel.box, none, fill: paint(panel.fill), stroke: paint(panel.outline), radius: panel.radius * 1pt)
  }
  leaf.words.map(draw-words).join()
  if leaf.folio != none { pdf.artifact(draw-words(leaf.folio)) }
}

#for (size, placed, tint) in book.sheets {
  page(width: size.at(0) * 1pt, height: size.at(1) * 1pt, margin: 0pt, fill: paint(tint), {
    for (leaf, corner, window) in placed {
      let origin = (corner.at(0) - window.at(0), corner.at(1), ..size)
      at(window, clip: true, fill: paint(leaf.tint), at(origin, draw-leaf(leaf)))
    }
  })
}
