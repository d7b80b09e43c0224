package dev.fdl.spark.internal.write;

import static java.util.Objects.requireNonNull;

import dev.fdl.common.text.Text;
import dev.fdl.spark.internal.LakeColumn;
import dev.fdl.spark.internal.QueryFailure;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.hadoop.conf.Configuration;
import org.apache.parquet.hadoop.api.WriteSupport;
import org.apache.parquet.io.api.RecordConsumer;
import org.apache.parquet.schema.GroupType;
import org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.Type;
import org.apache.parquet.schema.Types;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.SpecializedGetters;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.jspecify.annotations.Nullable;

/** Hands Spark's rows to one Parquet file, with an id on each field, however deep it lies. */
final class RowWriter extends WriteSupport<InternalRow> {
  /** A column or field, under its name in the file. */
  private record Node(
      LakeColumn column,
      String name,
      @Nullable Leaf leaf,
      boolean isRequired,
      List<Node> children) {}

  private final Set<Long> notNull;
  private final List<Leaf> leaves = new ArrayList<>();
  private final List<Node> columns;
  private @Nullable RecordConsumer consumer;

  RowWriter(List<LakeColumn> columns, Set<Long> notNull) {
    this.notNull = notNull;
    this.columns = columns.stream().map(column -> node(column, column.name())).toList();
  }

  private Node node(LakeColumn column, String name) {
    List<Node> children = new ArrayList<>();
    for (LakeColumn child : column.children()) {
      children.add(
          node(
              child,
              switch (column.kind()) {
                case LIST -> "element";
                case MAP -> children.isEmpty() ? "key" : "value";
                default -> child.name();
              }));
    }
    Leaf leaf = children.isEmpty() ? new Leaf(column) : null;
    if (leaf != null) {
      leaves.add(leaf);
    }
    return new Node(column, name, leaf, notNull.contains(column.id()), children);
  }

  /** In the order of the file's columns. */
  List<Leaf> leaves() {
    return leaves;
  }

  @Override
  @SuppressWarnings("deprecation") // Parquet still requires it.
  public WriteContext init(Configuration unused) {
    return new WriteContext(new MessageType("spark_schema", typesOf(columns)), Map.of());
  }

  private static List<Type> typesOf(List<Node> nodes) {
    return nodes.stream().map(node -> typeOf(node, Type.Repetition.OPTIONAL)).toList();
  }

  private static Type typeOf(Node node, Type.Repetition repetition) {
    if (node.leaf != null) {
      return node.leaf.parquetType(repetition, node.name);
    }
    Types.GroupBuilder<GroupType> group = Types.buildGroup(repetition).id((int) node.column.id());
    switch (node.column.kind()) {
      case LIST ->
          group
              .as(LogicalTypeAnnotation.listType())
              .addField(new GroupType(Type.Repetition.REPEATED, "list", typesOf(node.children)));
      case MAP ->
          group
              .as(LogicalTypeAnnotation.mapType())
              .addField(
                  new GroupType(
                      Type.Repetition.REPEATED,
                      "key_value",
                      typeOf(node.children.get(0), Type.Repetition.REQUIRED),
                      typeOf(node.children.get(1), Type.Repetition.OPTIONAL)));
      default -> typesOf(node.children).forEach(group::addField);
    }
    return group.named(node.name);
  }

  @Override
  public void prepareForWrite(RecordConsumer consumer) {
    this.consumer = consumer;
  }

  @Override
  public void write(InternalRow row) {
    RecordConsumer out = requireNonNull(consumer);
    out.startMessage();
    writeFields(out, columns, row);
    out.endMessage();
  }

  private static void writeFields(RecordConsumer out, List<Node> fields, InternalRow row) {
    for (int i = 0; i < fields.size(); i++) {
      writeField(out, fields.get(i), i, row, i);
    }
  }

  private static void writeField(
      RecordConsumer out, Node node, int index, SpecializedGetters from, int at) {
    if (from.isNullAt(at)) {
      if (node.isRequired) {
        throw new QueryFailure(
            "Column %s is NOT NULL, but a row has a null there"
                .formatted(Text.quote(node.column.path())),
            "Correct the rows, or drop the constraint with DuckDB.");
      }
      return;
    }
    out.startField(node.name, index);
    if (node.leaf != null) {
      node.leaf.write(out, from, at);
    } else {
      out.startGroup();
      switch (node.column.kind()) {
        case LIST -> writeEntries(out, node, "list", from.getArray(at));
        case MAP ->
            writeEntries(
                out, node, "key_value", from.getMap(at).keyArray(), from.getMap(at).valueArray());
        default -> writeFields(out, node.children, from.getStruct(at, node.children.size()));
      }
      out.endGroup();
    }
    out.endField(node.name, index);
  }

  /** Each of the parts has the values of one child. */
  private static void writeEntries(RecordConsumer out, Node node, String name, ArrayData... parts) {
    if (parts[0].numElements() == 0) {
      return;
    }
    out.startField(name, 0);
    for (int entry = 0; entry < parts[0].numElements(); entry++) {
      out.startGroup();
      for (int part = 0; part < parts.length; part++) {
        writeField(out, node.children.get(part), part, parts[part], entry);
      }
      out.endGroup();
    }
    out.endField(name, 0);
  }
}
