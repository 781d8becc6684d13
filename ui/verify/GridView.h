#pragma once

#include "ui/widgets/TableView.h"
#include "verify/ResultGrid.h"

namespace weft::ui {

// Slow is a warning, as it is in a node's status: only a test that failed is red.
Mark drawnMarkOf(verify::Standing standing);

// Each test as a bar, as long as its share of what was expected.
class GridView : public QuietTable {
    Q_OBJECT
public:
    GridView();

    // What it points into must outlive it.
    void setGrid(verify::ResultGrid grid);
    // Empty and null for none.
    std::string chosenName() const;
    const verify::Measurement* chosenTest() const;

Q_SIGNALS:
    void chosen();

protected:
    void resizeEvent(QResizeEvent* event) override;
    void fitColumns() override;

private:
    class Model;
    class Delegate;

    Model* m_model;
};

} // namespace weft::ui
