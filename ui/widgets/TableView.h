#pragma once

#include "ui/theme/Theme.h"

#include <QAbstractTableModel>
#include <QModelIndex>
#include <QString>
#include <QTableView>
#include <QVariant>

class QAbstractItemView;

namespace weft::ui {

class TableModel : public QAbstractTableModel {
public:
    using QAbstractTableModel::QAbstractTableModel;

    void setTable(Table table);
    const Table& table() const { return m_table; }

    int rowCount(const QModelIndex& parent = {}) const override;
    int columnCount(const QModelIndex& parent = {}) const override;
    QVariant data(const QModelIndex& index, int role) const override;
    QVariant headerData(int section, Qt::Orientation orientation, int role) const override;

private:
    Table m_table;
};

// A table without Qt's defaults: no frame, grid or row numbers, and Tab leaves it.
class QuietTable : public QTableView {
public:
    QuietTable();
    // Shown while there are no rows.
    void setEmptyText(const QString& text);

protected:
    void paintEvent(QPaintEvent* event) override;
    // The width that the user last dragged this column to. A double click on its edge forgets it.
    std::optional<int> keptWidth(int column) const;
    // Called once the user has changed a width.
    virtual void fitColumns() {}

private:
    QString widthKey(int column) const;

    QString m_emptyText;
};

// Shows one of core's tables.
class TableView : public QuietTable {
    Q_OBJECT
public:
    // The `wide` column takes the spare width, and wraps. By default it is the last.
    explicit TableView(int wide = -1);

    void setTable(Table table);
    const Table& table() const { return m_model->table(); }
    // -1 for none. Choosing a row from code emits nothing.
    int chosenRow() const;
    void chooseRow(int row);

Q_SIGNALS:
    void rowChosen(int row);

protected:
    void resizeEvent(QResizeEvent* event) override;

    void fitColumns() override;

private:
    std::vector<int> widthsUpTo(int most, int wide) const;
    void fitSections();

    TableModel* m_model;
    int m_wide;
    std::vector<int> m_naturalWidths; // with no cell wrapped
    std::vector<std::optional<int>> m_keptWidths;
    bool m_choosing = false;
};

// The rows that hold a selected cell, with tabs between cells.
QString selectedRowsText(const QAbstractItemView& view);

} // namespace weft::ui
