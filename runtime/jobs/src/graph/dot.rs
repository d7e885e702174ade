//! Exports a graph to Graphviz.

use super::Graph;

impl<C: ?Sized> Graph<'_, C> {
    /// The graph in Graphviz's DOT language. Names stay plain text in it.
    pub fn to_dot(&self) -> String {
        let nodes = self.nodes.iter().enumerate().map(|(index, node)| {
            // A label reads backslashes as escapes, and `&` as the start of an entity.
            let name =
                node.label.name.replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;");
            format!("    n{index} [label=\"{}\"];\n", name.replace(char::is_control, " "))
        });
        let edges = (0..self.nodes.len()).flat_map(|from| {
            self.shape.successors.of(from).map(move |to| format!("    n{from} -> n{to};\n"))
        });
        format!("digraph {{\n    node [shape=box];\n{}}}\n", nodes.chain(edges).collect::<String>())
    }
}
