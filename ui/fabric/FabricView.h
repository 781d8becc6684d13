#pragma once

#include "report/FabricLayout.h"

#include <QWidget>

class QSvgRenderer;

namespace weft::ui {

// Shows the same drawing that `weft fabric --svg` writes, as wide as it is and in the theme's colours. Arrow keys step
// through the switches and nodes, and Space chooses one.
class FabricView : public QWidget {
    Q_OBJECT
public:
    FabricView();

    void present(std::shared_ptr<const FabricMap> map, FabricChoice choice);
    const FabricLayout& picture() const { return m_layout; }
    QPoint centreOf(const FabricBox& box) const;

Q_SIGNALS:
    // `isFurther` with Shift or Ctrl.
    void partChosen(weft::FabricBox::Kind kind, std::size_t place, bool isFurther);
    void nothingChosen();

protected:
    bool event(QEvent* event) override;
    void paintEvent(QPaintEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;

private:
    void redraw();
    const FabricBox* boxAt(const QPointF& point) const;
    const FabricBox* currentBox() const;
    QString nameOf(const FabricBox& box) const;
    void choose(const FabricBox* box, Qt::KeyboardModifiers modifiers);

    std::shared_ptr<const FabricMap> m_map;
    FabricChoice m_choice;
    FabricLayout m_layout;
    std::optional<std::pair<FabricBox::Kind, std::size_t>> m_current;
    QSvgRenderer* m_renderer;
};

} // namespace weft::ui
