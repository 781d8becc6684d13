#pragma once

#include "Driver.h"

#include <QPlainTextEdit>

// What the tests of Plan and Verify share.
namespace weft::ui {

inline std::string exportShown(Driver& user) {
    user.settle();
    return user.find<QPlainTextEdit>("exportText").toPlainText().toStdString();
}

inline Cluster realDemo(const char* name) {
    Cluster cluster = test::demo(name);
    cluster.synthetic = false;
    return cluster;
}

// Saves it as @lab, and opens that.
inline SavedCluster openAsLab(Driver& user, Cluster cluster) {
    const SavedCluster saved = test::must(SavedCluster::named("lab"));
    test::must(adoptInto(saved, std::move(cluster)));
    user.open("@lab");
    return saved;
}

// `step` counts from 0: Where, What, Review.
inline void turnToStep(Driver& user, int step) {
    user.turnTo("plan");
    user.clickCell("steps", step, 0);
}

} // namespace weft::ui
