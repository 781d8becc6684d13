#pragma once

#include "report/TopologyLayout.h"

#include <QPoint>
#include <QSize>
#include <QTransform>
#include <QWidget>

class QSvgRenderer;

namespace weft::ui {

// Shows the same drawing that `weft show --svg` writes, in the theme's colours. Arrow keys step through the devices.
class TopologyView : public QWidget {
    Q_OBJECT
public:
    TopologyView();

    void setTree(const std::vector<TopologyItem>& tree);
    void lightNic(const std::string& label);
    // `relay` is the GPU that sends for `gpu`, or -1.
    void lightRoute(int gpu, const Names& nics, int relay);
    void lightPair(int first, int second, bool overPcie);

    const TopologyLayout& picture() const { return m_layout; }
    const TopologyPath& lit() const { return m_lit; }
    QPoint centreOf(int box) const;
    QSize sizeHint() const override;

Q_SIGNALS:
    void gpuChosen(int gpu);
    void nicChosen(const std::string& label);

protected:
    void paintEvent(QPaintEvent* event) override;
    void changeEvent(QEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;

private:
    QTransform toWidget() const;
    // The GPU or NIC there, or -1.
    int deviceAt(const QPointF& point) const;
    bool isDevice(int box) const;
    void choose(int box);
    void light(int current, TopologyPath path);

    TopologyLayout m_layout;
    TopologyPath m_lit;
    int m_current = -1;
    QSvgRenderer* m_renderer;
};

} // namespace weft::ui
