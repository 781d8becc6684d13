#include "ui/widgets/CodeEditor.h"

#include "ui/theme/Icons.h"
#include "ui/widgets/Words.h"

#include <QApplication>
#include <QFrame>
#include <QHelpEvent>
#include <QMimeData>
#include <QPainter>
#include <QRegularExpression>
#include <QRegularExpressionMatch>
#include <QScrollBar>
#include <QSet>
#include <QSyntaxHighlighter>
#include <QTextBlock>
#include <QTextCharFormat>
#include <QTextDocument>
#include <QTextEdit>
#include <QTextFormat>
#include <QToolTip>

namespace weft::ui {
namespace {

const QRegularExpression& settingPattern() {
    static const QRegularExpression pattern(QStringLiteral(
        R"(\b(?:NCCL|RCCL|UCX|FI|SHARP|I_MPI|OMPI_MCA|MSCCL|MSCCLPP|HSA|OFI_NCCL|GLOO|NVSHMEM|MC|NIXL)_\w+)"));
    return pattern;
}

// Only what helps to find the settings: comments recede, and variables stand out.
class JobHighlighter final : public QSyntaxHighlighter {
public:
    using QSyntaxHighlighter::QSyntaxHighlighter;

protected:
    void highlightBlock(const QString& text) override {
        static const QRegularExpression comment(QStringLiteral(R"((?:^\s*|\s\s)#(?!SBATCH).*)"));
        const QPalette palette = QApplication::palette();
        const auto colour = [&](const QRegularExpressionMatch& match, Mark tone) {
            setFormat(static_cast<int>(match.capturedStart()), static_cast<int>(match.capturedLength()),
                      colourOf(tone, palette));
        };
        for (const QRegularExpressionMatch& match : settingPattern().globalMatch(text))
            colour(match, Mark::Note);
        if (const auto match = comment.match(text); match.hasMatch())
            colour(match, Mark::Muted);
    }
};

// A span counts the file's bytes; a document counts UTF-16 units, and holds no BOM or CR.
QTextCursor cursorOver(QTextDocument* document, const Span& span, std::string_view bytes) {
    const QTextBlock block = document->findBlockByNumber(span.line - 1);
    if (!block.isValid())
        return {};
    const std::size_t offset = std::min(span.offset, bytes.size());
    std::string_view before = bytes.substr(0, offset);
    before.remove_prefix(before.rfind('\n') + 1);
    if (span.line == 1 && before.starts_with("\xEF\xBB\xBF"))
        before.remove_prefix(3);
    const int last = block.length() - 1;
    const int start = std::min(static_cast<int>(qs(before).size()), last);
    QTextCursor cursor(block);
    cursor.setPosition(block.position() + start);
    const int end = std::min(start + static_cast<int>(qs(bytes.substr(offset, span.length)).size()), last);
    cursor.setPosition(block.position() + end, QTextCursor::KeepAnchor);
    return cursor;
}

} // namespace

CodeEditor::CodeEditor() : m_gutter(new QWidget(this)), m_highlighter(new JobHighlighter(document())) {
    setFrameShape(QFrame::NoFrame);
    setFont(codeFont(font()));
    setLineWrapMode(NoWrap);
    setTabChangesFocus(true);
    m_gutter->installEventFilter(this);
    connect(this, &QPlainTextEdit::blockCountChanged, this, &CodeEditor::fitGutter);
    connect(this, &QPlainTextEdit::updateRequest, m_gutter, qOverload<>(&QWidget::update));
    connect(this, &QPlainTextEdit::cursorPositionChanged, this, &CodeEditor::underline);
    fitGutter();
}

void CodeEditor::showRevision(const QString& text) {
    const QString before = toPlainText();
    if (text == before)
        return;
    const QStringList oldLines = before.split(u'\n');
    const QSet<QString> known(oldLines.begin(), oldLines.end());
    const QStringList lines = text.split(u'\n');
    m_changedBlocks.clear();
    for (int i = 0; i < lines.size(); ++i)
        if (!known.contains(lines[i]))
            m_changedBlocks.insert(i);
    if (std::ssize(m_changedBlocks) > lines.size() / 3) // another file, not a change to this one
        m_changedBlocks.clear();
    const int line = currentLine();
    const QPoint scroll(horizontalScrollBar()->value(), verticalScrollBar()->value());
    m_annotations.clear();
    setPlainText(text);
    setTextCursor(QTextCursor(document()->findBlockByNumber(std::min(line, blockCount()) - 1)));
    horizontalScrollBar()->setValue(scroll.x());
    verticalScrollBar()->setValue(scroll.y());
    underline();
}

void CodeEditor::setFindings(const std::vector<Finding>& findings, const std::string& file, std::string_view bytes) {
    m_annotations.clear();
    for (const Finding& finding : findings) {
        if (!finding.where || finding.where.file != file)
            continue;
        if (const QTextCursor span = cursorOver(document(), finding.where, bytes); !span.isNull())
            m_annotations.push_back({span, markOf(finding.severity), qs(finding.message), qs(finding.rule)});
    }
    underline();
    viewport()->update();
    m_gutter->update();
}

void CodeEditor::goToLine(int line) {
    if (const QTextBlock block = document()->findBlockByNumber(line - 1); block.isValid()) {
        setTextCursor(QTextCursor(block));
        centerCursor();
    }
}

QString CodeEditor::topicAtCursor() const {
    const QTextCursor cursor = textCursor();
    QString first;
    for (const QRegularExpressionMatch& match : settingPattern().globalMatch(cursor.block().text())) {
        if (cursor.positionInBlock() >= match.capturedStart() && cursor.positionInBlock() <= match.capturedEnd())
            return match.captured();
        if (first.isEmpty())
            first = match.captured();
    }
    const Annotation* annotation = annotationOn(cursor.block());
    return annotation ? annotation->rule : first;
}

const CodeEditor::Annotation* CodeEditor::annotationOn(const QTextBlock& block) const {
    const auto found =
        std::ranges::find_if(m_annotations, [&](const auto& each) { return each.span.block() == block; });
    return found == m_annotations.end() ? nullptr : &*found;
}

void CodeEditor::forVisibleLines(const std::function<void(const QTextBlock&, const QRect&)>& visit) const {
    for (QTextBlock block = firstVisibleBlock(); block.isValid(); block = block.next()) {
        const QRect place = blockBoundingGeometry(block).translated(contentOffset()).toRect();
        if (place.top() > viewport()->height())
            break;
        visit(block, {place.x(), place.y(), place.width(), fontMetrics().height()});
    }
}

void CodeEditor::fitGutter() {
    const int width = fontMetrics().horizontalAdvance(QString::number(std::max(blockCount(), 99))) + em() * 9 / 4;
    setViewportMargins(width, 0, 0, 0);
    m_gutter->setGeometry(0, 0, width, viewport()->height());
}

void CodeEditor::paintGutter() {
    QPainter painter(m_gutter);
    painter.fillRect(m_gutter->rect(), palette().base());
    forVisibleLines([&](const QTextBlock& block, const QRect& line) {
        const QRect place(em() / 3, line.y(), m_gutter->width() - em(), line.height());
        painter.setPen(colourOf(Mark::Muted, palette()));
        painter.drawText(place, Qt::AlignRight, QString::number(block.blockNumber() + 1));
        if (const Annotation* annotation = annotationOn(block))
            paintIcon(painter, iconNameOf(annotation->mark), {place.x(), place.y(), em(), place.height()},
                      colourOf(annotation->mark, palette()));
        if (m_changedBlocks.contains(block.blockNumber()))
            painter.fillRect(m_gutter->width() - 4, line.y(), 3, line.height() + 1, colourOf(Mark::Good, palette()));
    });
}

void CodeEditor::underline() {
    QList<QTextEdit::ExtraSelection> selections;
    const auto shadeLine = [&selections](const QTextBlock& block, const QColor& colour) {
        QTextEdit::ExtraSelection& line = selections.emplace_back();
        line.cursor = QTextCursor(block);
        line.format.setBackground(colour);
        line.format.setProperty(QTextFormat::FullWidthSelection, true);
    };
    if (!document()->isEmpty())
        shadeLine(textCursor().block(), palette().color(QPalette::AlternateBase));
    for (const int block : m_changedBlocks)
        shadeLine(document()->findBlockByNumber(block), tint(colourOf(Mark::Good, palette()), palette()));
    for (auto annotation = m_annotations.rbegin(); annotation != m_annotations.rend(); ++annotation) {
        QTextEdit::ExtraSelection& span = selections.emplace_back();
        span.cursor = annotation->span;
        span.format.setBackground(tint(colourOf(annotation->mark, palette()), palette()));
        span.format.setUnderlineStyle(QTextCharFormat::WaveUnderline);
        span.format.setUnderlineColor(colourOf(annotation->mark, palette()));
    }
    setExtraSelections(selections);
}

bool CodeEditor::eventFilter(QObject* watched, QEvent* event) {
    if (watched != m_gutter || event->type() != QEvent::Paint)
        return QPlainTextEdit::eventFilter(watched, event);
    paintGutter();
    return true;
}

bool CodeEditor::viewportEvent(QEvent* event) {
    if (event->type() != QEvent::ToolTip)
        return QPlainTextEdit::viewportEvent(event);
    const auto* help = static_cast<QHelpEvent*>(event);
    QString tip;
    for (const Annotation& annotation : m_annotations)
        if (annotation.span.block() == cursorForPosition(help->pos()).block())
            tip += toolTipFor(wordFor(annotation.mark) + QStringLiteral(": ") + annotation.message);
    QToolTip::showText(help->globalPos(), tip, this);
    return true;
}

void CodeEditor::changeEvent(QEvent* event) {
    QPlainTextEdit::changeEvent(event);
    if (event->type() == QEvent::PaletteChange) {
        m_highlighter->rehighlight();
        underline();
    }
}

void CodeEditor::resizeEvent(QResizeEvent* event) {
    QPlainTextEdit::resizeEvent(event);
    fitGutter();
}

void CodeEditor::paintEvent(QPaintEvent* event) {
    QPlainTextEdit::paintEvent(event);
    QPainter painter(viewport());
    painter.setFont(QApplication::font());
    forVisibleLines([&](const QTextBlock& block, const QRect& line) {
        const Annotation* annotation = annotationOn(block);
        if (!annotation || block.layout()->lineCount() == 0)
            return;
        const int left = line.x() + static_cast<int>(block.layout()->lineAt(0).naturalTextWidth()) + 2 * em();
        const int room = viewport()->width() - left - em() / 2;
        painter.setPen(colourOf(annotation->mark, palette()));
        painter.drawText(
            left, line.y(), room, line.height(), Qt::AlignVCenter,
            painter.fontMetrics().elidedText(QString(annotation->message).remove(u'`'), Qt::ElideRight, room));
    });
}

// A dropped file is the window's to open, not a name to type.
bool CodeEditor::canInsertFromMimeData(const QMimeData* source) const {
    return !source->hasUrls() && QPlainTextEdit::canInsertFromMimeData(source);
}

} // namespace weft::ui
