import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.file.*;
import java.util.*;
import org.apache.lucene.analysis.Analyzer;
import org.apache.lucene.analysis.custom.CustomAnalyzer;
import org.apache.lucene.analysis.miscellaneous.PerFieldAnalyzerWrapper;
import org.apache.lucene.analysis.standard.StandardAnalyzer;
import org.apache.lucene.document.*;
import org.apache.lucene.index.*;
import org.apache.lucene.queryparser.classic.QueryParser;
import org.apache.lucene.search.*;
import org.apache.lucene.store.ByteBuffersDirectory;

/**
 * Indexes articles as docs/rules.md says, and prints a line for each query: the articles it matches.
 * The first file has each article's title and text, and the second the queries; NUL ends each.
 */
public class LuceneSearch {
  public static void main(String[] files) throws Exception {
    Analyzer cased = CustomAnalyzer.builder().withTokenizer("standard").build();
    Analyzer analyser =
        new PerFieldAnalyzerWrapper(
            new StandardAnalyzer(), Map.of("cased", cased, "title_cased", cased));
    var directory = new ByteBuffersDirectory();
    var inOrder = new IndexWriterConfig(analyser).setMergePolicy(NoMergePolicy.INSTANCE);
    try (var writer = new IndexWriter(directory, inOrder)) {
      List<String> parts = read(files[0]);
      for (int i = 0; i < parts.size(); i += 2) {
        String title = parts.get(i), all = title + " " + parts.get(i + 1);
        String headline = title.isBlank() ? all : title;
        var article = new Document();
        Map.of("all", all, "cased", all, "title", headline, "title_cased", headline)
            .forEach((field, text) -> article.add(new TextField(field, text, Field.Store.NO)));
        writer.addDocument(article);
      }
    }
    var reader = DirectoryReader.open(directory);
    var searcher = new IndexSearcher(reader);
    for (String text : read(files[1])) {
      Query query = new QueryParser("all", analyser).parse(text);
      var line = new StringJoiner(" ");
      for (ScoreDoc hit : searcher.search(query, reader.maxDoc()).scoreDocs) {
        line.add(String.valueOf(hit.doc));
      }
      System.out.println(line);
    }
  }

  static List<String> read(String file) throws Exception {
    String[] parts = Files.readString(Path.of(file), UTF_8).split("\0", -1);
    return Arrays.asList(parts).subList(0, parts.length - 1);
  }
}
