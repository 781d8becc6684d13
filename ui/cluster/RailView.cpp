#include "ui/cluster/RailView.h"

#include "report/ClusterReport.h"
#include "ui/theme/Icons.h"

#include <QFontMetrics>
#include <QHeaderView>
#include <QKeyEvent>
#include <QPainter>
#include <QScrollBar>
#include <QStyle>
#include <QStyleOptionViewItem>
#include <QStyledItemDelegate>
#include <QTableView>

#include <numeric>

namespace weft::ui {
namespace {

class RailDelegate final : public QStyledItemDelegate {
public:
    using QStyledItemDelegate::QStyledItemDelegate;

    void paint(QPainter* painter, const QStyleOptionViewItem& option, const QModelIndex& index) const override {
        const QPalette& palette = option.palette;
        const auto standing = static_cast<Standing>(index.data(RailModel::StandingRole).toInt());
        const auto fold = static_cast<RailModel::Fold>(index.data(RailModel::FoldRole).toInt());
        const QString was = index.data(RailModel::WasRole).toString();
        const bool isName = index.column() == 0;
        const bool standsOut = !isName && (standing >= Standing::Odd || !was.isEmpty());
        const bool isHarmless = index.data(RailModel::IsHarmlessRole).toBool();
        const Mark mark =
            isHarmless || (standing == Standing::Usual && standsOut) ? Mark::Note : weft::markOf(standing);
        const QColor ink = colourOf(isName ? Mark::None : standsOut ? mark : Mark::Muted, palette);
        painter->save();
        if (fold == RailModel::Fold::Rack)
            painter->fillRect(option.rect, palette.alternateBase());
        else
            paintGround(*painter, option, standsOut ? tint(ink, palette) : QColor());

        QRect inner = option.rect.adjusted(em() * 2 / 3, 0, -em() * 2 / 3, 0);
        if (isName && fold == RailModel::Fold::Member)
            inner.setLeft(inner.left() + em());
        if (!was.isEmpty()) {
            inner.setBottom(inner.center().y() + em() / 6);
            inner.setTop(inner.top() + em() / 4);
            paintFormer(*painter, option, was, inner.translated(0, em()));
        }
        const std::string_view glyph = isName       ? foldGlyph(fold)
                                       : isHarmless ? "note"
                                                    : cellGlyph(standing, !was.isEmpty());
        paintIcon(*painter, glyph, {inner.x(), inner.y(), em(), inner.height()}, ink);
        if (isName ? fold != RailModel::Fold::Rack : !glyph.empty())
            inner.setLeft(inner.left() +
                          ((index.data(Qt::TextAlignmentRole).toInt() & Qt::AlignRight) != 0 ? em() : em() * 4 / 3));
        if (const auto own = static_cast<Mark>(index.data(RailModel::MarkRole).toInt()); isName && own != Mark::None) {
            // It stands where a group has its arrow, or else behind that.
            inner.setLeft(inner.left() + (glyph.empty() ? 0 : em() * 4 / 3));
            paintIcon(*painter, iconNameOf(own), {inner.x() - em() * 4 / 3, inner.y(), em(), inner.height()},
                      colourOf(own, palette));
        }
        painter->setFont(standsOut || fold == RailModel::Fold::Rack ? headingFont(option.font) : option.font);
        painter->setPen(ink);
        painter->drawText(inner, index.data(Qt::TextAlignmentRole).toInt(),
                          painter->fontMetrics().elidedText(index.data().toString(), Qt::ElideRight, inner.width()));
        painter->restore();
    }

private:
    static std::string_view foldGlyph(RailModel::Fold fold) {
        return fold == RailModel::Fold::Folded ? "collapsed" : fold == RailModel::Fold::Unfolded ? "expanded" : "";
    }

    static std::string_view cellGlyph(Standing standing, bool isChanged) {
        if (standing == Standing::Usual)
            return isChanged ? "changed" : "";
        return standing == Standing::Absent ? "absent" : iconNameOf(weft::markOf(standing));
    }

    static void paintFormer(QPainter& painter, const QStyleOptionViewItem& option, const QString& was,
                            const QRect& place) {
        QFont struck = option.font;
        struck.setStrikeOut(true);
        painter.setFont(struck);
        painter.setPen(colourOf(Mark::Muted, option.palette));
        painter.drawText(place, Qt::AlignRight | Qt::AlignVCenter,
                         option.fontMetrics.elidedText(was, Qt::ElideRight, place.width()));
    }

    // Selection is an outline, so that a cell keeps its own colour.
    static void paintGround(QPainter& painter, const QStyleOptionViewItem& option, const QColor& fill) {
        const QRect& place = option.rect;
        painter.fillRect(place, option.palette.base());
        painter.fillRect(place.x(), place.bottom(), place.width(), 1, option.palette.alternateBase());
        painter.setRenderHint(QPainter::Antialiasing);
        const bool selected = option.state.testFlag(QStyle::State_Selected);
        const int thickness = option.state.testFlag(QStyle::State_HasFocus) ? 2 : 1;
        painter.setPen(selected || thickness == 2 ? QPen(option.palette.color(QPalette::Link), thickness) : Qt::NoPen);
        painter.setBrush(fill.isValid() ? QBrush(fill) : Qt::NoBrush);
        painter.drawRoundedRect(QRectF(place).adjusted(2.5, 2.5, -2.5, -3.5), 4, 4);
    }
};

} // namespace

RailView::RailView(RailModel& model) : m_model(model), m_corner(new QWidget(horizontalHeader())) {
    m_corner->setAutoFillBackground(true);
    m_corner->setBackgroundRole(QPalette::Base);
    m_corner->hide();
    setModel(&model);
    setItemDelegate(new RailDelegate(this));
    connect(&model, &RailModel::modelReset, this, [this] {
        verticalHeader()->setDefaultSectionSize(m_model.showsChoices() ? 3 * em() : em() * 9 / 4);
        spanWideCells();
        fitColumns();
    });
    connect(&model, &RailModel::dataChanged, this, &RailView::fitColumns);
    connect(this, &QTableView::clicked, this, [this](const QModelIndex& index) {
        if (index.column() == 0)
            toggleFold(index.row());
    });
}

void RailView::resizeEvent(QResizeEvent* event) {
    QuietTable::resizeEvent(event);
    fitColumns();
}

// The names stay at the left edge while the rails scroll under them.
void RailView::paintEvent(QPaintEvent* event) {
    QuietTable::paintEvent(event);
    if (horizontalOffset() == 0)
        return;
    QPainter painter(viewport());
    QStyleOptionViewItem option;
    initViewItemOption(&option);
    for (int line = std::max(rowAt(0), 0);
         line < m_model.rowCount() && rowViewportPosition(line) < viewport()->height(); ++line) {
        option.rect = {0, rowViewportPosition(line), m_model.line(line).rack ? viewport()->width() : columnWidth(0),
                       rowHeight(line)};
        itemDelegate()->paint(&painter, option, m_model.index(line, 0));
    }
    painter.fillRect(columnWidth(0), 0, 1, viewport()->height(), ruleColour(palette()));
}

void RailView::scrollContentsBy(int across, int down) {
    QuietTable::scrollContentsBy(across, down);
    m_corner->setGeometry(0, 0, columnWidth(0), horizontalHeader()->height() - 1);
    m_corner->setVisible(horizontalOffset() > 0);
    viewport()->update();
}

QModelIndex RailView::indexAt(const QPoint& point) const {
    return point.x() < columnWidth(0) && m_model.columnCount() > 0 ? m_model.index(rowAt(point.y()), 0)
                                                                   : QuietTable::indexAt(point);
}

void RailView::scrollTo(const QModelIndex& index, ScrollHint hint) {
    QuietTable::scrollTo(index, hint);
    if (const int covered = columnWidth(0) - visualRect(index).left(); index.column() > 0 && covered > 0)
        horizontalScrollBar()->setValue(horizontalScrollBar()->value() - covered);
}

void RailView::scrollToChange() {
    constexpr int mostSearched = 3; // changed nodes come first, perhaps under their rack's name
    updateGeometries();
    for (int line = 0; line < std::min(m_model.rowCount(), mostSearched); ++line)
        for (int column = 1; column < m_model.columnCount() && !m_model.line(line).rack; ++column)
            if (const QModelIndex cell = m_model.index(line, column);
                !cell.data(RailModel::WasRole).toString().isEmpty())
                return scrollTo(cell, EnsureVisible);
}

void RailView::keyPressEvent(QKeyEvent* event) {
    if (event->key() == Qt::Key_Space && currentIndex().isValid())
        toggleFold(currentIndex().row());
    else
        QuietTable::keyPressEvent(event);
}

void RailView::toggleFold(int line) {
    const int column = currentIndex().column();
    m_model.toggleFold(line);
    setCurrentIndex(m_model.index(line, column));
}

int RailView::widthNeeded(int column) const {
    constexpr int mostMeasured = 50; // odd nodes come first, and the rest repeat
    const QFontMetrics bold(headingFont(font()));
    int width = fontMetrics().horizontalAdvance(m_model.headerData(column, Qt::Horizontal, Qt::DisplayRole).toString());
    for (int line = 0; line < std::min(m_model.rowCount(), mostMeasured); ++line) {
        const QModelIndex cell = m_model.index(line, column);
        const QString text = cell.data().toString();
        const QString was = cell.data(RailModel::WasRole).toString();
        if (m_model.line(line).rack)
            continue;
        width = std::max(width, fontMetrics().horizontalAdvance(was));
        if (column == 0)
            width = std::max(width, fontMetrics().horizontalAdvance(text) + em() * 8 / 3);
        else if (static_cast<Standing>(cell.data(RailModel::StandingRole).toInt()) == Standing::Usual && was.isEmpty())
            width = std::max(width, fontMetrics().horizontalAdvance(text));
        else if (!m_model.line(line).row->unreachable)
            width = std::max(width, bold.horizontalAdvance(text) + em() * 7 / 6);
    }
    return std::min(width + em() * 3 / 2, 16 * em());
}

void RailView::fitColumns() {
    const int rails = m_model.columnCount() - 1;
    if (rails < 1)
        return;
    std::vector<int> widths;
    for (int rail = 1; rail <= rails; ++rail)
        widths.push_back(keptWidth(rail).value_or(widthNeeded(rail)));
    // Wide enough for why a node did not answer.
    for (int& width : widths)
        width = std::max(width, m_model.assessment()->cluster.unreachable.empty() ? 0 : 30 * em() / rails);
    const int room = viewport()->width() - std::reduce(widths.begin(), widths.end());
    const int names = keptWidth(0).value_or(std::max(std::min(widthNeeded(0), room), 11 * em()));
    setColumnWidth(0, names);
    for (int rail = 1; rail <= rails; ++rail)
        setColumnWidth(rail, keptWidth(rail).value_or(widths[static_cast<std::size_t>(rail - 1)] +
                                                      std::min(std::max(room - names, 0) / rails, 5 * em())));
}

void RailView::spanWideCells() {
    clearSpans();
    const int columns = m_model.columnCount();
    for (int line = 0; line < m_model.rowCount(); ++line) {
        if (m_model.line(line).rack)
            setSpan(line, 0, 1, columns);
        else if (m_model.line(line).row->unreachable && columns > 2)
            setSpan(line, 1, 1, columns - 1);
    }
}

} // namespace weft::ui
