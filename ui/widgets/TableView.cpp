#include "ui/widgets/TableView.h"

#include "ui/theme/Icons.h"
#include "ui/widgets/Words.h"

#include <QAbstractItemView>
#include <QFrame>
#include <QHeaderView>
#include <QItemSelectionModel>
#include <QMouseEvent>
#include <QPainter>
#include <QScopedValueRollback>
#include <QSettings>
#include <QStyle>
#include <QStyleOptionViewItem>
#include <QStyledItemDelegate>
#include <QTextCharFormat>
#include <QTextLayout>
#include <QTextLine>
#include <QTextOption>

#include <numeric>

namespace weft::ui {
namespace {

// Beyond this, rows keep one line each: measuring them all would be felt.
constexpr int mostMeasuredRows = 200;

int cellPadding() { return em() * 2 / 3; }
int lineHeight() { return em() * 5 / 3; }

bool hasMarks(const Table& table) {
    return std::ranges::any_of(table.rows, [](const Table::Row& row) { return row.mark > Mark::Muted; });
}

class FlatHeader final : public QHeaderView {
public:
    FlatHeader(QWidget* parent, std::function<void(int)> dragged)
        : QHeaderView(Qt::Horizontal, parent), m_dragged(std::move(dragged)) {
        setFixedHeight(lineHeight());
        connect(this, &QHeaderView::sectionResized, this, [this](int section) {
            if (m_isMoving && m_section < 0)
                m_section = section;
        });
    }

protected:
    void mouseMoveEvent(QMouseEvent* event) override {
        const QScopedValueRollback moving(m_isMoving, true);
        QHeaderView::mouseMoveEvent(event);
    }

    void mouseReleaseEvent(QMouseEvent* event) override {
        QHeaderView::mouseReleaseEvent(event);
        if (m_section >= 0)
            m_dragged(std::exchange(m_section, -1));
    }

    void paintEvent(QPaintEvent* event) override {
        QPainter(viewport()).fillRect(rect(), palette().base());
        QHeaderView::paintEvent(event);
        QPainter(viewport()).fillRect(length() - offset(), 0, width(), height(), palette().base());
        QPainter(viewport()).fillRect(0, height() - 1, width(), 1, ruleColour(palette()));
    }

    void paintSection(QPainter* painter, const QRect& place, int section) const override {
        const auto data = [&](int role) { return model()->headerData(section, Qt::Horizontal, role); };
        const QRect inner = place.adjusted(cellPadding() + data(Qt::UserRole).toInt(), 0, -cellPadding(), 0);
        painter->setPen(colourOf(Mark::Muted, palette()));
        painter->drawText(inner, data(Qt::TextAlignmentRole).toInt(),
                          fontMetrics().elidedText(data(Qt::DisplayRole).toString(), Qt::ElideRight, inner.width()));
    }

private:
    std::function<void(int)> m_dragged;
    bool m_isMoving = false;
    int m_section = -1; // being dragged
};

class CellDelegate final : public QStyledItemDelegate {
public:
    CellDelegate(QTableView* view, const TableModel& model) : QStyledItemDelegate(view), m_view(view), m_model(model) {}

    void paint(QPainter* painter, const QStyleOptionViewItem& option, const QModelIndex& index) const override {
        const QPalette& palette = option.palette;
        const Mark mark = m_model.table().rows[static_cast<std::size_t>(index.row())].mark;
        const bool selected = option.state.testFlag(QStyle::State_Selected);
        const bool focused = selected && m_view->hasFocus();
        painter->save();
        painter->setClipRect(option.rect);
        if (selected)
            painter->fillRect(option.rect,
                              focused ? palette.highlight() : tint(palette.color(QPalette::Link), palette));
        const auto ink = [&](Mark tone) { return focused ? palette.color(QPalette::Base) : colourOf(tone, palette); };
        const QRect inner = option.rect.adjusted(cellPadding(), 0, -cellPadding(), 0);
        if (index.column() == 0)
            paintIcon(*painter, iconNameOf(mark), {inner.x(), inner.y(), em(), lineHeight()}, ink(mark));
        painter->setPen(ink(mark == Mark::Muted ? Mark::Muted : Mark::None));
        QTextLayout text;
        layOut(text, option, index, inner.width() - indent(index));
        text.draw(painter,
                  QPoint(inner.x() + indent(index), inner.y() + (lineHeight() - option.fontMetrics.height()) / 2));
        painter->restore();
    }

    QSize sizeHint(const QStyleOptionViewItem& option, const QModelIndex& index) const override {
        QTextLayout text;
        const int margins = 2 * cellPadding() + indent(index);
        const int lines = layOut(text, option, index, m_view->columnWidth(index.column()) - margins);
        const int height = lineHeight() + (lines - 1) * option.fontMetrics.height();
        layOut(text, option, index, std::numeric_limits<short>::max());
        return {static_cast<int>(text.lineAt(0).naturalTextWidth()) + margins + 2, height};
    }

private:
    int indent(const QModelIndex& index) const {
        return m_model.headerData(index.column(), Qt::Horizontal, Qt::UserRole).toInt();
    }

    // Text between backticks takes the code font. Returns the number of lines.
    int layOut(QTextLayout& layout, const QStyleOptionViewItem& option, const QModelIndex& index, int width) const {
        const Table::Style style = m_model.table().columns[static_cast<std::size_t>(index.column())].style;
        const QString cell = index.data().toString();
        QStringList pieces = cell.count(u'`') % 2 == 0 ? cell.split(u'`') : QStringList{cell};
        QTextCharFormat code;
        code.setFont(codeFont(option.font));
        QList<QTextLayout::FormatRange> formats;
        int start = 0;
        for (qsizetype i = 0; i < pieces.size(); start += static_cast<int>(pieces[i++].size()))
            if (i % 2 == 1 || style == Table::Style::Code)
                formats.append({start, static_cast<int>(pieces[i].size()), code});
        QTextOption flow(style == Table::Style::Number ? Qt::AlignRight : Qt::AlignLeft);
        const bool wraps = m_model.rowCount() <= mostMeasuredRows;
        flow.setWrapMode(wraps ? QTextOption::WrapAtWordBoundaryOrAnywhere : QTextOption::NoWrap);
        layout.setText(pieces.join(QString()));
        layout.setFont(option.font);
        layout.setFormats(formats);
        layout.setTextOption(flow);
        layout.beginLayout();
        constexpr int mostLines = 8;
        for (QTextLine line; layout.lineCount() < mostLines && (line = layout.createLine()).isValid();) {
            line.setLineWidth(std::max(width, em()));
            line.setPosition(QPoint(0, line.lineNumber() * option.fontMetrics.height()));
        }
        layout.endLayout();
        return layout.lineCount();
    }

    QTableView* m_view;
    const TableModel& m_model;
};

} // namespace

void TableModel::setTable(Table table) {
    beginResetModel();
    m_table = std::move(table);
    endResetModel();
}

int TableModel::rowCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : static_cast<int>(m_table.rows.size());
}

int TableModel::columnCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : static_cast<int>(m_table.columns.size());
}

QVariant TableModel::data(const QModelIndex& index, int role) const {
    if (!index.isValid())
        return {};
    const Table::Row& row = m_table.rows[static_cast<std::size_t>(index.row())];
    const QString text = withoutOptions(qs(row.cells[static_cast<std::size_t>(index.column())]));
    switch (role) {
    case Qt::DisplayRole: return text;
    case Qt::ToolTipRole: return text.size() > 40 ? toolTipFor(text) : QVariant();
    case Qt::AccessibleDescriptionRole: return wordFor(row.mark);
    default: return {};
    }
}

QVariant TableModel::headerData(int section, Qt::Orientation orientation, int role) const {
    if (orientation != Qt::Horizontal || section < 0 || section >= columnCount())
        return {};
    const Table::Column& column = m_table.columns[static_cast<std::size_t>(section)];
    switch (role) {
    case Qt::DisplayRole: return qs(column.title);
    case Qt::TextAlignmentRole:
        return ((column.style == Table::Style::Number ? Qt::AlignRight : Qt::AlignLeft) | Qt::AlignVCenter).toInt();
    case Qt::UserRole: return section == 0 && hasMarks(m_table) ? em() * 3 / 2 : 0; // room for the mark
    default: return {};
    }
}

QuietTable::QuietTable() {
    setHorizontalHeader(new FlatHeader(this, [this](int column) {
        QSettings().setValue(widthKey(column), columnWidth(column));
        fitColumns();
    }));
    connect(horizontalHeader(), &QHeaderView::sectionHandleDoubleClicked, this, [this](int column) {
        QSettings().remove(widthKey(column));
        fitColumns();
    });
    setFrameShape(QFrame::NoFrame);
    setShowGrid(false);
    setTabKeyNavigation(false);
    setEditTriggers(NoEditTriggers);
    setHorizontalScrollMode(ScrollPerPixel);
    setVerticalScrollMode(ScrollPerPixel);
    verticalHeader()->hide();
    verticalHeader()->setMinimumSectionSize(lineHeight());
    verticalHeader()->setDefaultSectionSize(lineHeight());
}

QString QuietTable::widthKey(int column) const {
    return QStringLiteral("columns/%1/%2").arg(objectName(), model()->headerData(column, Qt::Horizontal).toString());
}

std::optional<int> QuietTable::keptWidth(int column) const {
    const int width = QSettings().value(widthKey(column)).toInt();
    return width > 0 ? std::optional(width) : std::nullopt;
}

void QuietTable::setEmptyText(const QString& text) {
    m_emptyText = text;
    viewport()->update();
}

void QuietTable::paintEvent(QPaintEvent* event) {
    QTableView::paintEvent(event);
    if (model()->rowCount() > 0)
        return;
    QPainter painter(viewport());
    painter.setPen(colourOf(Mark::Muted, palette()));
    painter.drawText(viewport()->rect().adjusted(em(), 0, -em(), 0), Qt::AlignCenter | Qt::TextWordWrap,
                     QString(m_emptyText).remove(u'`'));
}

TableView::TableView(int wide) : m_model(new TableModel(this)), m_wide(wide) {
    setModel(m_model);
    setItemDelegate(new CellDelegate(this, *m_model));
    setSelectionBehavior(SelectRows);
    horizontalHeader()->setResizeContentsPrecision(mostMeasuredRows);
    connect(selectionModel(), &QItemSelectionModel::currentRowChanged, this, [this](const QModelIndex& current) {
        if (!m_choosing && current.isValid())
            Q_EMIT rowChosen(current.row());
    });
}

void TableView::setTable(Table table) {
    m_model->setTable(std::move(table));
    horizontalHeader()->setVisible(m_model->rowCount() > 0);
    setHorizontalScrollBarPolicy(m_model->rowCount() > 0 ? Qt::ScrollBarAsNeeded : Qt::ScrollBarAlwaysOff);
    fitColumns();
}

void TableView::fitColumns() {
    m_naturalWidths.clear();
    m_keptWidths.clear();
    for (int i = 0; i < m_model->columnCount(); ++i) {
        const int title = horizontalHeader()->sectionSizeHint(i) + 2 * cellPadding() +
                          m_model->headerData(i, Qt::Horizontal, Qt::UserRole).toInt();
        m_naturalWidths.push_back(std::max(title, sizeHintForColumn(i)));
        m_keptWidths.push_back(keptWidth(i));
    }
    fitSections();
}

int TableView::chosenRow() const { return currentIndex().row(); }

void TableView::chooseRow(int row) {
    const QScopedValueRollback quiet(m_choosing, true);
    selectionModel()->setCurrentIndex(m_model->index(row, 0),
                                      QItemSelectionModel::ClearAndSelect | QItemSelectionModel::Rows);
}

void TableView::resizeEvent(QResizeEvent* event) {
    QuietTable::resizeEvent(event);
    fitSections();
}

std::vector<int> TableView::widthsUpTo(int most, int wide) const {
    std::vector<int> widths;
    for (int i = 0; const int natural : m_naturalWidths) {
        widths.push_back(m_keptWidths[static_cast<std::size_t>(i)].value_or(
            std::min({natural, most, i == wide ? 12 * em() : most})));
        ++i;
    }
    return widths;
}

void TableView::fitSections() {
    if (m_model->rowCount() == 0 || std::ssize(m_naturalWidths) != m_model->columnCount())
        return;
    const int wide = m_wide >= 0 ? m_wide : m_model->columnCount() - 1;
    // Before the table has to scroll, its widest columns wrap.
    const int least = (m_model->rowCount() > mostMeasuredRows ? 24 : 7) * em();
    std::vector<int> widths = widthsUpTo(24 * em(), wide);
    const auto excess = [&] { return std::accumulate(widths.begin(), widths.end(), 0) - viewport()->width(); };
    for (int most = 23 * em(); most >= least && excess() > 0; most -= em())
        widths = widthsUpTo(most, wide);
    if (excess() > 0)
        widths = widthsUpTo(24 * em(), wide);
    else if (!keptWidth(wide))
        widths[static_cast<std::size_t>(wide)] -= excess();
    for (int i = 0; i < m_model->columnCount(); ++i)
        setColumnWidth(i, widths[static_cast<std::size_t>(i)]);
    if (m_model->rowCount() > mostMeasuredRows)
        return;
    for (int row = 0; row < m_model->rowCount(); ++row) {
        int height = 0;
        for (int i = 0; i < m_model->columnCount(); ++i)
            height = std::max(height, sizeHintForIndex(m_model->index(row, i)).height());
        setRowHeight(row, height);
    }
}

QString selectedRowsText(const QAbstractItemView& view) {
    std::set<int> rows;
    for (const QModelIndex& index : view.selectionModel()->selectedIndexes())
        rows.insert(index.row());
    QString text;
    for (const int row : rows) {
        QStringList cells;
        for (int i = 0; i < view.model()->columnCount(); ++i)
            cells.append(view.model()->index(row, i).data().toString());
        text += cells.join(u'\t') + u'\n';
    }
    return text;
}

} // namespace weft::ui
