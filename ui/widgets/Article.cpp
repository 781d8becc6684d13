#include "ui/widgets/Article.h"

#include "ui/widgets/Words.h"

#include <QFileInfo>
#include <QFrame>
#include <QScrollBar>
#include <QUrl>

namespace weft::ui {
namespace {

QString inColour(const QString& html, const QColor& colour) {
    return QStringLiteral("<span style=\"color:%1\">%2</span>").arg(colour.name(), html);
}

QString colouredDiff(const QString& diff, const QPalette& palette) {
    QStringList lines;
    for (QString line : diff.split(u'\n')) {
        if (lines.size() < 2) // the file's name is enough
            line = line.left(4) + QFileInfo(line.mid(4)).fileName();
        const bool isHeader = line.startsWith(u"@@") || line.startsWith(u"+++ ") || line.startsWith(u"--- ");
        const Mark tone = isHeader                ? Mark::Muted
                          : line.startsWith(u'+') ? Mark::Good
                          : line.startsWith(u'-') ? Mark::Error
                                                  : Mark::None;
        lines.append(inColour(line.toHtmlEscaped().replace(u'\r', QStringLiteral("^M")), colourOf(tone, palette)));
    }
    return lines.join(u'\n');
}

} // namespace

Article::Article() {
    setFrameShape(QFrame::NoFrame);
    setOpenLinks(false);
    document()->setDocumentMargin(em() * 0.8);
    connect(this, &QTextBrowser::anchorClicked, this, [this](const QUrl& url) { Q_EMIT linkChosen(url.path()); });
}

void Article::setBlocks(QList<Block> blocks) {
    m_blocks = std::move(blocks);
    render();
}

void Article::changeEvent(QEvent* event) {
    QTextBrowser::changeEvent(event);
    if (event->type() == QEvent::PaletteChange)
        render();
}

QString Article::htmlOf(const Block& block) const {
    const auto paragraph = [](const QString& html, int above = 0, const QString& style = {}) {
        return QStringLiteral("<p style=\"margin:%1px 0 %2px 0; %3\">").arg(above).arg(em() / 3).arg(style) + html +
               QStringLiteral("</p>");
    };
    const auto code = [this](const QString& html) {
        return QStringLiteral("<pre style=\"margin:%1px 0; white-space:pre-wrap; font-family:'%2'\">%3</pre>")
            .arg(QString::number(em() / 3), codeFont(font()).family(), html);
    };
    const QString text = inColour(markup(block.text), colourOf(block.tone, palette()));
    switch (block.kind) {
    case Block::Kind::Title: return paragraph(text, 0, QStringLiteral("font-weight:600; font-size:large"));
    case Block::Kind::Heading:
        return paragraph(text, &block == m_blocks.constData() ? 0 : em(), QStringLiteral("font-weight:600"));
    case Block::Kind::Term: {
        const auto muted = [this](const QString& words) {
            return inColour(markup(words), colourOf(Mark::Muted, palette()));
        };
        return QStringLiteral("<table width=\"100%\" cellspacing=0 cellpadding=0 style=\"margin-top:3px; "
                              "margin-bottom:3px\"><tr><td "
                              "width=%1>%2</td><td>%3</td></tr></table>")
            .arg(QString::number(5 * em()), muted(block.term),
                 block.aside.isEmpty() ? text : text + muted(u'\n' + block.aside));
    }
    case Block::Kind::Code: return code(block.text.toHtmlEscaped());
    case Block::Kind::Diff: return code(colouredDiff(block.text.trimmed(), palette()));
    case Block::Kind::Link:
        return paragraph(QStringLiteral("<a href=\"%1\">%2</a>")
                             .arg(QString::fromUtf8(QUrl::toPercentEncoding(block.term)), markup(block.text)));
    default: return paragraph(text);
    }
}

void Article::render() {
    QString html;
    for (const Block& block : std::as_const(m_blocks))
        html += htmlOf(block);
    setHtml(html);
    verticalScrollBar()->setValue(0);
}

} // namespace weft::ui
